import { create } from '@bufbuild/protobuf';
import {
  ChatMessageSchema,
  GetChatResponseSchema,
  IssueSchema,
  MessageKind,
  Reason,
  RiskLevel,
  SourceRole,
  SourceSummarySchema,
  Status,
} from '@cadre/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LiveOutput } from '../follow/live-output.js';
import { Terminal, type View } from '../terminal/terminal.js';
import { chatView } from './chat.js';
import { issueInFull, issueList } from './issue.js';
import { diaryView } from './records.js';
import { sourcesView } from './workspace.js';

function printed(print: (terminal: Terminal) => void, json = false) {
  let output = '';
  const stream = { write: (text: unknown) => (output += String(text)) };
  print(new Terminal({ json }, stream, stream));
  return output;
}

const shown = <T>(view: View<T>, value: T, json = false) =>
  printed((terminal) => terminal.show(view, value), json);

const waiting = create(IssueSchema, {
  id: 'a1',
  title: '請求書',
  status: Status.IN_REVIEW,
  source: 'api',
  waiting: { reason: Reason.APPROVAL, on: ['dana'], needsPerson: true },
  next: 'cadre approve a1',
  risk: { level: RiskLevel.LOW },
});
const done = create(IssueSchema, {
  id: 'b22',
  title: 'Fix it',
  status: Status.DONE,
  source: 'web',
});

test('a list is aligned, wide characters too, and says why each issue waits', () => {
  expect(shown(issueList, [waiting, done]).split('\n')).toEqual([
    'ID   STATUS     TITLE   SOURCE  WAITING          NEXT',
    'a1   in_review  請求書  api     approval (dana)  cadre approve a1',
    'b22  done       Fix it  web',
    '',
  ]);
});

test('a diary of more entries than a call takes arguments is shown whole', () => {
  const entries = Array(150_000).fill(create(ChatMessageSchema, { text: 'Done.' }));
  expect(diaryView.text(entries).match(/Done/g)).toHaveLength(entries.length);
});

test('an issue opens with its status, why it waits and what moves it on', () => {
  expect(shown(issueInFull, waiting).split('\n').slice(0, 4)).toEqual([
    'a1  請求書',
    'Status   in_review',
    'Waiting  approval (dana)',
    'Next     cadre approve a1',
  ]);
});

test("JSON has the manual's words, empty lists, and null for what is absent", () => {
  expect(JSON.parse(shown(issueList, [waiting, done], true))).toMatchObject([
    {
      status: 'in_review',
      waiting: { reason: 'approval' },
      risk: { level: 'low' },
      priority: 'normal',
    },
    {
      waiting: null,
      change: null,
      parent: null,
      commit: null,
      children: [],
      runs: [],
      comments: [],
    },
  ]);
  const source = create(SourceSummarySchema, { name: 'api', role: SourceRole.BACKEND });
  expect(JSON.parse(shown(sourcesView, [source], true))).toMatchObject([
    { role: 'backend', owners: [], hire: null },
  ]);
  const chat = create(GetChatResponseSchema, { messages: [{ kind: MessageKind.REPORT }] });
  expect(JSON.parse(shown(chatView, chat, true)).messages).toMatchObject([
    { kind: 'report', issue: null },
  ]);
});

test('no text reaches the terminal as a control sequence, and JSON keeps it whole', () => {
  const pieces = ['\x1b', '[2J', ']0;x', '\x07', '\r', '\b', '\x9b', '\x7f', '\u202e', '\n', 'a'];
  const texts = fc.string({ unit: fc.constantFrom(...pieces) });
  const property = fc.property(texts, (text) => {
    const issue = create(IssueSchema, {
      title: text,
      body: text,
      comments: [{ author: text, text }],
      change: { summary: text, files: [{ path: text }] },
    });
    const json = shown(issueInFull, issue, true);
    expect(shown(issueInFull, issue) + shown(issueList, [issue]) + json).not.toMatch(
      /(?!\n)[\p{Cc}\u202e]/u,
    );
    expect(JSON.parse(json).title).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});

test('output of runs side by side comes in whole lines, even with a sequence cut in two', () => {
  const output = printed((terminal) => {
    const live = new LiveOutput(terminal);
    live.add({ issue: 'a1', text: 'one \x1b[3' });
    live.add({ issue: 'b2', text: 'other\nlast' });
    live.add({ issue: 'a1', text: '1mline\n' });
    live.flush();
  });
  expect(output).toBe('b2          │ other\na1          │ one line\nb2          │ last\n');
});
