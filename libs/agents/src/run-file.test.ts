import { create } from '@bufbuild/protobuf';
import { CheckResultSchema, MemberSchema, SourceRole } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { runFile } from './run-file.js';
import type { Task } from './runtime-port.js';

const ceo = create(MemberSchema, { id: 'ceo', role: 'ceo', extraJson: '{"colour":"red"}' });
const fileOf = (task: object) => runFile(task as Task, ceo);

test("a plan's sources have their roles as words, and its team only the cards' keys", () => {
  const file = fileOf({ kind: 'plan', team: [ceo], sources: [{ role: SourceRole.BACKEND }] });
  expect(JSON.parse(file)).toMatchObject({
    member: 'ceo',
    team: [{ id: 'ceo', role: 'ceo' }],
    sources: [{ role: 'backend' }],
  });
  expect(file).not.toMatch(/typeName|extraJson/);
});

test("a review's check is plain data", () => {
  const check = { command: 'make', passed: true, flaky: false, output: 'ok' };
  const file = fileOf({ kind: 'review', check: create(CheckResultSchema, check) });
  expect(JSON.parse(file)).toEqual({ kind: 'review', member: 'ceo', check });
});
