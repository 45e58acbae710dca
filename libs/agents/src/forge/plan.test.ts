import { SourceRole } from '@cadre/contracts';
import { expect, test } from 'vitest';
import type { Remark, SourceMap } from '../runtime-port.js';
import { askedIn } from './issue-text.js';
import type { Answer } from './local-model.js';
import { plan } from './plan.js';
import { ScriptedModel } from './scripted-model.test-support.js';

const source = (name: string, more: Partial<SourceMap> = {}) =>
  ({ name, check: `make ${name}`, tree: [], overview: [], matches: [], ...more }) as SourceMap;
const DESCRIBED = ['A title', ' it works.'];

async function planned(
  request: string,
  answers: (string | Answer)[],
  sources = [source('api')],
  chat: Remark[] = [],
) {
  const model = new ScriptedModel(answers);
  return {
    model,
    report: await plan(model, { kind: 'plan', request, chat, team: [], sources, feedback: [] }),
  };
}

test('a question gets an answer from the files that match it, and no plan', async () => {
  const sources = [source('api', { matches: [{ path: 'port.js', text: 'const port = 81;' }] })];
  const { report, model } = await planned(
    'Which port do we use?',
    [' question', 'Port 81.'],
    sources,
  );
  expect(report).toEqual({ outcome: 'done', summary: 'Port 81.' });
  expect(model.prompts[1]).toContain('const port = 81;');
});

test.each(['Could you fix the login?', 'The login crashes'])('"%s" is work', async (request) => {
  expect((await planned(request, DESCRIBED)).report.plan!.issues).toHaveLength(1);
});

test("a small job is one unassigned issue that carries the user's words whole", async () => {
  const request = `Trim names.\r\n\r\n${'And keep "this" too. '.repeat(500)}End`;
  const chat = [{ author: 'user', text: 'Names come from the form.' }];
  const [issue, ...rest] = (await planned(request, DESCRIBED, undefined, chat)).report.plan!.issues;
  expect(rest).toEqual([]);
  expect(issue).toEqual({
    key: 'api',
    source: 'api',
    title: 'A title',
    body: expect.any(String),
    blocked_by: [],
  });
  expect(issue!.body).toContain('The work is done when it works.');
  expect(issue!.body).toContain('Names come from the form.');
  expect(askedIn({ ...issue!, id: 'A-1', writePaths: [] })).toBe(request);
});

test.each(['', 'NewRouter', { text: 'Say that it', truncated: true }])(
  'the request stands in for the title %j',
  async (title) => {
    const { report } = await planned('Document\nNewRouter', [title, ' it works.']);
    expect(report.plan!.title).toBe('Document NewRouter');
  },
);

test.each([
  ['Make the failing test pass', 'make api'],
  ['CI is red', 'make api'],
  ['Fix the tests', 'make api'],
  ['Add a test for the password rules', undefined],
  ['Fix the login', undefined],
])('"%s" names %s as its own check', async (request, check) => {
  expect((await planned(request, DESCRIBED)).report.plan!.issues[0]!.check).toBe(check);
});

test.each([
  ['Add a health page to API and web.', [], ['api', 'web']],
  ['Add a webhook to api', [], ['api']],
  ['Make the button blue', ['web'], ['web']],
])('"%s" goes to its sources', async (request, choice, expected) => {
  const { report } = await planned(
    request,
    [...choice, ...DESCRIBED],
    ['api', 'web', 'docs'].map((name) => source(name)),
  );
  expect(report.plan!.issues.map((issue) => issue.source)).toEqual(expected);
});

test.each([
  ['Show prices in web and docs, and serve them from api', ['api', 'web', 'docs']],
  ['Stop using prices in web, then drop them from api', ['web', 'api']],
])('the issues for "%s" follow each other', async (request, order) => {
  const roles = { docs: SourceRole.DOCS, web: SourceRole.FRONTEND, api: SourceRole.BACKEND };
  const sources = Object.entries(roles).map(([name, role]) => source(name, { role }));
  const { issues } = (await planned(request, DESCRIBED, sources)).report.plan!;
  expect(issues.map(({ source }) => source)).toEqual(order);
  expect(issues.map(({ blocked_by }) => blocked_by!.join())).toEqual(['', ...order.slice(0, -1)]);
});
