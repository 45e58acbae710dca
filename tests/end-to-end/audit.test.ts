import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AccessRole, MessageKind } from '@cadre/contracts';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runsOf } from '../support/client.js';
import { plans, writes } from '../support/scripts.js';
import { standing, TestWorkspace, type Server } from '../support/workspace.js';

const workspace = new TestWorkspace();
const repo = workspace.repository('app');
const inRoot = (name: string) => join(workspace.root, name);
let server: Server;
let id: string;
let atGate: { position: number; time: string; digest: string };

beforeAll(async () => {
  workspace.configure({ approvers: ['group:platform'], sources: { app: { repo: repo.path } } });
  server = await workspace.up();
  const { chat, children } = await server.api.plan(
    plans({
      key: 'a',
      title: 'Add the greeting',
      body: writes({ 'hello.txt': 'a private word\n' }),
    }),
  );
  id = children[0];
  const { change } = await server.api.atGate(id);
  atGate = {
    position: (await workspace.json('audit', 'replay', id)).history.at(-1).position,
    time: new Date().toISOString(),
    digest: change!.digest,
  };
  await (await server.api.as('reader', AccessRole.APPROVER, 'platform')).approve(id);
  await server.api.told(chat, MessageKind.REPORT);
});

afterAll(async () => {
  await server.stop();
  workspace.remove();
});

test('a commit id leads to who asked, wrote, reviewed and approved which digest', async () => {
  const { stdout } = await workspace.run([
    'audit',
    'commit',
    repo.head().slice(0, 8).toUpperCase(),
  ]);
  const digest = atGate.digest.slice(0, 12);
  const story = [
    'owner asked',
    `dev wrote the change ${digest}`,
    'review reviewer: approve',
    `reader \\(in platform\\) approved ${digest}`,
    `landed as ${repo.head()}`,
  ];
  expect(stdout).toMatch(new RegExp(story.join('[^]*')));
  expect(await workspace.run(['audit', 'commit', repo.head('HEAD~')])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no issue of test landed'),
  });
});

test('an issue and the board replay as of a position or a time', async () => {
  for (const at of [String(atGate.position), atGate.time]) {
    expect(standing(await workspace.json('audit', 'replay', id, '--at', at))).toBe(
      'in_review approval',
    );
    expect((await workspace.json('audit', 'replay', '--at', at)).map(standing)).toEqual([
      'in_review approval',
    ]);
  }
  expect(await workspace.json('audit', 'replay')).toEqual(await workspace.json('issue', 'list'));
  expect(await workspace.json('audit', 'replay', '--at', '2001-01-01')).toEqual([]);
  expect((await workspace.run(['audit', 'replay', '--at', '2031-02-30'])).exitCode).toBe(2);
});

test('an export verifies with no server, and fails at a removed record or, with a kept checkpoint, at a cut', async () => {
  const lines = (await workspace.run(['audit', 'export'])).stdout.split('\n');
  writeFileSync(inRoot('checkpoint.json'), (await workspace.run(['audit', 'checkpoint'])).stdout);
  const verify = async (kept: string[], ...flags: string[]) => {
    writeFileSync(inRoot('export.jsonl'), kept.join('\r\n'));
    const { stdout, exitCode } = await workspace.run(
      ['audit', 'verify', '--file', inRoot('export.jsonl'), '--json', ...flags],
      { CADRE_URL: 'http://127.0.0.1:1' },
    );
    return { ...JSON.parse(stdout), exitCode };
  };
  expect(await verify(lines)).toMatchObject({
    ok: true,
    records: lines.length,
    uncovered: 0,
    exitCode: 0,
  });
  expect(await verify(lines.toSpliced(6, 1))).toMatchObject({ ok: false, record: 7, exitCode: 1 });
  expect(await verify(lines.slice(0, 3), '--checkpoint', inRoot('checkpoint.json'))).toMatchObject({
    ok: false,
    problem: expect.stringContaining('cut'),
  });
  expect(
    await workspace.json('audit', 'verify', '--checkpoint', inRoot('checkpoint.json')),
  ).toMatchObject({ ok: true, pinned: true });
  expect(await workspace.json('audit', 'verify', '--workspace', '_')).toMatchObject({ ok: true });
});

test('an auditor exports but changes nothing, and only the operator backs up', async () => {
  const as = async (role: AccessRole, ...args: string[]) =>
    (await workspace.run(args, { CADRE_TOKEN: (await server.api.as('someone', role)).token }))
      .exitCode;
  expect(await as(AccessRole.AUDITOR, 'audit', 'export')).toBe(0);
  expect(await as(AccessRole.AUDITOR, 'issue', 'comment', id, 'Hello')).toBe(1);
  expect(await as(AccessRole.APPROVER, 'audit', 'export')).toBe(1);
  expect(await as(AccessRole.ADMIN, 'backup', inRoot('refused.backup'))).toBe(1);
  expect(existsSync(inRoot('refused.backup'))).toBe(false);
});

test('a rebuild gives the same read model', async () => {
  const before = [await workspace.json('issue', 'list'), await workspace.json('usage')];
  await workspace.json('audit', 'rebuild');
  expect([await workspace.json('issue', 'list'), await workspace.json('usage')]).toEqual(before);
});

test('erasing takes the blobs and leaves a log that verifies', async () => {
  const open = await server.api.create('Still open', writes({ 'open.txt': 'open\n' }));
  await server.api.atGate(open);
  expect((await workspace.run(['audit', 'erase', open])).stderr).toContain(
    'only what is done or cancelled',
  );
  await server.api.issues.cancelIssue({ id: open });

  expect((await workspace.run(['issue', 'diff', id])).stdout).toContain('a private word');
  await workspace.json('audit', 'erase', id, '--reason', 'Asked to');
  expect(await workspace.run(['issue', 'diff', id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('erased'),
  });
  expect((await workspace.run(['issue', 'diff', open])).stdout).toContain('+open');
  expect(await workspace.json('audit', 'verify')).toMatchObject({ ok: true });
});

test('a restore carries everything, and records what landed after the backup instead of landing it again', async () => {
  const approver = await server.api.as('reader', AccessRole.APPROVER, 'platform');
  const [landsLater, waits] = [
    await server.api.create('Lands later', writes({ 'later.txt': '' })),
    await server.api.create('Waits', writes({ 'waits.txt': 'kept\n' })),
  ];
  await Promise.all([server.api.atGate(landsLater), server.api.atGate(waits)]);
  const file = inRoot('all.backup');
  await workspace.json('backup', file);
  expect((await workspace.run(['backup', file])).stderr).toContain('already exists');
  await approver.approve(landsLater);
  const { commit } = await server.api.until(landsLater, 'done');
  await server.stop();

  expect((await workspace.run(['restore', file])).stderr).toContain('already has a log');
  renameSync(join(workspace.dir, '.cadre'), inRoot('lost'));
  writeFileSync(inRoot('cut.backup'), readFileSync(file).subarray(0, -9));
  expect(await workspace.run(['restore', inRoot('cut.backup')])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('not a whole backup'),
  });
  await workspace.json('restore', file);
  server = await workspace.up();

  const reconciled = await server.api.until(landsLater, 'done');
  expect([reconciled.commit, runsOf(reconciled)]).toEqual([
    commit,
    ['execute dev done', 'review reviewer done'],
  ]);
  const { digest } = (await server.api.show(waits)).change!;
  expect(
    (await workspace.run(['approve', waits, '--digest', digest], { CADRE_TOKEN: approver.token }))
      .exitCode,
  ).toBe(0);
  await server.api.until(waits, 'done');
  expect(repo.git('log', '--format=%s')).toBe('Waits\nLands later\nAdd the greeting\nFirst commit');
  expect(
    await workspace.json('audit', 'verify', '--checkpoint', inRoot('checkpoint.json')),
  ).toMatchObject({ ok: true });
});
