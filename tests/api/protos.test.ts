import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DescService } from '@bufbuild/protobuf';
import * as contracts from '@cadre/contracts';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const methods = (Object.values(contracts) as DescService[])
  .filter(({ kind, typeName }) => kind === 'service' && typeName.startsWith('cadre.v1.'))
  .flatMap((service) => service.methods);

test('the reference is current, or else `npm run reference` makes it so', async () => {
  const { stdout } = await execa(process.execPath, ['scripts/api-reference.mjs']);
  expect(readFileSync('docs/api-reference.md', 'utf8').trimEnd()).toBe(stdout);
  for (const { name } of methods) expect(stdout).toContain(`| \`${name}\` |`);
});

test('every command takes an idempotency key, but for those whose repeat does no harm', () => {
  const keyless = methods
    .filter(
      ({ name }) => !/^(Get|List|Count|Find|Watch|Read|Replay|Export|Verify|Backup)/.test(name),
    )
    .filter(({ input }) => !('idempotencyKey' in input.field));
  expect(keyless.map(({ name }) => name).sort()).toEqual([
    'RebuildReadModel',
    'SignCheckpoint',
    'SignOut',
  ]);
});

test.each([
  ['a new field', 'string digest = 3;', 'string digest = 3;\n  // More.\n  string more = 99;', ''],
  [
    'a field without a comment',
    'string digest = 3;',
    'string digest = 3;\n  string more = 99;',
    'comment',
  ],
  ['a renumbered field', 'string digest = 3;', 'string digest = 99;', 'was deleted'],
  ['a retyped field', 'string digest = 3;', 'bytes digest = 3;', 'changed type'],
  ['a removed method', /rpc UndoIssue.*/, '', 'RPC "UndoIssue"'],
])('the check of the protos, given %s', async (_, before, after, complaint) => {
  const cwd = mkdtempSync(join(tmpdir(), 'cadre-protos-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const path of ['proto', 'buf.yaml']) cpSync(path, join(cwd, path), { recursive: true });
  const file = join(cwd, 'proto/cadre/v1/issue_service.proto');
  writeFileSync(file, readFileSync(file, 'utf8').replace(before, after));

  const { failed, stdout } = await execa(manifest.scripts['lint:protos'], {
    cwd,
    shell: true,
    preferLocal: true,
    localDir: import.meta.dirname,
    reject: false,
  });
  expect([failed, stdout]).toEqual([complaint !== '', expect.stringContaining(complaint)]);
});
