import { create } from '@bufbuild/protobuf';
import { MemberSchema, RuntimeSchema, SourceRole } from '@cadre/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { REPORT_MARK } from '../report.js';
import type { Task } from '../runtime-port.js';
import { promptFor, type PromptInput } from './prompt.js';

const member = (id: string, fields = {}) =>
  create(MemberSchema, { id, role: id, owns: `All of ${id}.`, ...fields });
const team = [
  member('dev', { never: 'Deploys.' }),
  member('web'),
  member('deployer'),
  member('intern', { owns: '' }),
];

function tasks(text: string): Task[] {
  const issue = { id: 'a1', title: 'Add a route', body: text, writePaths: ['src/**'] };
  const comments = [{ author: 'user:dana', text }];
  const excerpts = [{ path: 'README.md', text }];
  const source = {
    name: 'api',
    role: SourceRole.BACKEND,
    primary: true,
    check: text,
    owners: [],
    tree: [text],
    overview: excerpts,
    matches: [],
  };
  const brief = (id: string) => ({ id, from: 'web', text, issue: 'a1', diff: text });
  return [
    {
      kind: 'execute',
      issue,
      comments,
      feedback: [text],
      background: [{ title: 'Before', summary: text, diff: text }],
      check: text,
    },
    { kind: 'plan', request: text, chat: comments, team, sources: [source], feedback: [text] },
    {
      kind: 'review',
      purpose: 'review',
      issue,
      comments,
      feedback: [],
      author: 'web',
      summary: text,
      diff: text,
    },
    { kind: 'report', request: text, facts: text, undone: [] },
    {
      kind: 'brief',
      briefs: [brief('rq-1'), brief('rq-2')],
      held: [brief('rq-0')],
      memory: comments,
      actions: [{ name: 'deploy', source: 'api', command: text }],
      sources: ['api'],
    },
  ];
}

const [execute, plan, , , brief] = tasks('Some words') as [Task, Task, Task, Task, Task];
const prompt = (task: Task, input: Partial<PromptInput> = {}) =>
  promptFor({
    member: team[0]!,
    team,
    task,
    guidelines: '',
    hasTools: true,
    guarded: false,
    ...input,
  });

test('a prompt holds the catalog, the never line, the guidance and the guidelines', () => {
  const text = prompt(execute, { guidelines: 'Use tabs.' });
  for (const part of [
    '- web (web): All of web.',
    'never take on: Deploys.',
    'Working alone is the norm',
    'Use tabs.',
  ])
    expect(text).toContain(part);
  expect(text).not.toMatch(/- (intern|dev) /);
});

test('the catalog follows delegates_to', () => {
  const text = prompt(execute, { member: member('dev', { delegatesTo: ['deployer'] }) });
  expect(text).toContain('- deployer');
  expect(text).not.toContain('- web');
});

test('a guarded orchestrator is pointed to delegation', () => {
  const text = prompt(plan, { guarded: true });
  expect(text).toContain('you now only coordinate');
  expect(text).not.toContain('Working alone');
});

test('a turn shows its briefs, its actions and what came of its delegating', () => {
  const text = prompt({
    ...brief,
    reports: [{ from: 'web', for: ['rq-9'], outcome: 'done', summary: 'It is live' }],
    refusals: [{ to: 'intern', code: 'not_allowed', detail: 'it owns nothing' }],
    waitingOn: ['deployer'],
  });
  for (const part of [
    'rq-0, from web',
    'rq-1',
    'rq-2',
    '`deploy`',
    'It is live',
    'not_allowed',
    '"delegate": []',
  ])
    expect(text).toContain(part);
});

test('quoted text stays as it is, and starts no report line', () => {
  const piece = fc.constantFrom(
    '{{mark}}',
    '{{> issue}}',
    '<a & "b">',
    '```',
    '\n\n\n',
    '\r',
    '$&',
    '\0',
    '0',
    REPORT_MARK,
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = `x${pieces.join('')}x`;
      for (const task of tasks(text)) {
        const whole = prompt(task, { guidelines: text });
        expect(whole.split(/[\r\n]/).filter((line) => line.startsWith(REPORT_MARK))).toEqual([]);
        expect(whole.replaceAll(`> ${REPORT_MARK}`, REPORT_MARK)).toContain(text);
        expect(whole).not.toContain('undefined');
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('the oldest comments give way first', () => {
  const comments = Array.from({ length: 2_000 }, (_, n) => ({
    author: 'dana',
    text: `#${n}#`.padEnd(1_000, '.'),
  }));
  const text = prompt({ ...(tasks('y'.repeat(45_000))[0] as Task), comments } as Task);
  expect(text.length).toBeLessThanOrEqual(300_000);
  expect(text).toContain('#1999#');
  expect(text).not.toContain('#0#');
  expect(text).not.toContain('characters are left out');
});

test.each(tasks('z'.repeat(500_000)))(
  'a huge $kind task fits a small model, with its ids and its report',
  (task) => {
    const runtime = create(RuntimeSchema, {
      kind: { case: 'api', value: { contextTokens: 12_000, maxOutputTokens: 2_000 } },
    });
    const text = prompt(task, { runtime });
    expect(text.length).toBeLessThanOrEqual(15_000);
    expect(text).toContain('## Your report');
    if (task.kind === 'brief') expect(text).toMatch(/rq-1[^]*rq-2[^]*rq-0/);
  },
);
