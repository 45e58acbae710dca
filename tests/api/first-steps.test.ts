import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { writeFiles } from '@cadre/testing';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { createAuthority } from '../support/authority.js';
import { CADRE, PATIENTLY, TestWorkspace } from '../support/workspace.js';

test('the five lines of the manual lead from nothing to a watched issue', async () => {
  const lines = /```bash\n([^]+?)\n```/.exec(readFileSync('docs/api.md', 'utf8'))![1]!;
  expect(lines.split('\n')).toHaveLength(5);
  const folder = new TestWorkspace();
  onTestFinished(() => folder.remove());
  folder.repository('shop-api');
  writeFiles(folder.root, {
    'bin/cadre': `#!/bin/sh\nexec '${process.execPath}' '${CADRE}' "$@"\n`,
  });
  await execa('chmod', ['+x', join(folder.root, 'bin/cadre')]);
  // The issue's run would download a model.
  const hub = createServer((_, response) => response.writeHead(404).end());
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void hub.close());

  const shell = execa('bash', ['-ec', lines], {
    cwd: folder.root,
    detached: true,
    reject: false,
    env: {
      ...folder.env,
      PATH: join(folder.root, 'bin') + delimiter + process.env.PATH,
      HF_ENDPOINT: `http://127.0.0.1:${(hub.address() as AddressInfo).port}`,
      CADRE_MODEL_DIR: join(folder.root, 'models'),
    },
  });
  // The server shares the shell's standard error, so this waits for it too.
  onTestFinished(async () => {
    process.kill(-shell.pid!, 'SIGTERM');
    await shell;
  });
  let printed = '';
  for (const stream of [shell.stdout, shell.stderr]) stream.on('data', (data) => (printed += data));

  await expect
    .poll(() => printed, PATIENTLY)
    .toMatch(
      /"id": "(i-\w+)",\s+"title": "Fix the typo[^]+"aggregate_?[iI]d": "\1"[^]+"issue_?[fF]iled"/,
    );
});

test('`cadre up` and its own CLI use a certificate that bears a public name', async () => {
  const folder = new TestWorkspace();
  onTestFinished(() => folder.remove());
  folder.configure({ sources: { app: { repo: folder.repository('app').path } } });
  const tls = createAuthority(folder.root).issue('public', 'DNS:cadre.example.com');
  Object.assign(folder.env, tls.variables);
  const server = await folder.up();
  onTestFinished(async () => void (await server.stop()));

  expect(server.url).toMatch(/^https:/);
  const elsewhere = { CADRE_TLS_CERT_FILE: '', CADRE_TLS_KEY_FILE: '' };
  expect(await folder.run(['issue', 'list'], elsewhere)).toMatchObject({ stdout: 'No issues.' });
});
