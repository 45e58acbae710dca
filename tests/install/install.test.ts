import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { TestWorkspace } from '../support/workspace.js';

const PROJECT = resolve(import.meta.dirname, '../..');
const ON_NODE_24 = `${PROJECT}/.tools/node-24/bin:${process.env.PATH}`;
const scratch = mkdtempSync(join(tmpdir(), 'cadre-install-'));

afterAll(() => rmSync(scratch, { recursive: true }));

async function tarball() {
  await execa('npm', ['pack', '--pack-destination', scratch], { cwd: PROJECT });
  return join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith('.tgz'))!,
  );
}

/** It holds what is committed, and not the working tree. */
const gitUrl = async () => `git+${pathToFileURL(PROJECT)}`;

test.each([
  ['npm pack', 'Node 24', tarball, ON_NODE_24],
  ['a git URL', 'this Node', gitUrl, process.env.PATH!],
])(
  'the package from %s, on %s, lands the sample with the local model and serves the console',
  { timeout: 900_000 },
  async (name, _, source, PATH) => {
    const cwd = join(scratch, name);
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'package.json'), '{}');
    const run = execa({ cwd, env: { PATH, TMPDIR: scratch }, stdin: 'ignore' });
    await run`npm install --prefer-offline --no-audit ${await source()}`;

    const cadre = join(cwd, 'node_modules/.bin/cadre');
    const { commits, repository } = JSON.parse((await run`${cadre} try --json`).stdout);
    expect(commits).toEqual([(await run`git -C ${repository} rev-parse HEAD`).stdout]);

    const workspace = new TestWorkspace(cadre);
    workspace.configure({ sources: { app: { repo: repository } } });
    const { url, stop } = await workspace.up();
    try {
      const [, script] = /src="([^"]+\.js)"/.exec(await (await fetch(url)).text())!;
      const { headers } = await fetch(new URL(script!, url), { method: 'HEAD' });
      expect(headers.get('content-type')).toContain('javascript');
    } finally {
      await stop();
      workspace.remove();
    }
  },
);
