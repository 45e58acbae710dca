import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { type Plain, SandboxMode, type Source } from '@cadre/contracts';
import { writeFiles } from '@cadre/testing';
import { execa } from 'execa';
import { build } from 'rolldown';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { LocalSandbox, probeSandbox } from './index.js';
import { confinementContract, sandboxContract } from './sandbox-contract.test-support.js';
import {
  LINES,
  MINUTE,
  outputOf,
  serve,
  sh,
  strays,
  testBench,
} from './test-bench.test-support.js';

type Bench = Awaited<ReturnType<typeof testBench>>;

const local = (dir: string) => new LocalSandbox({ dir, hidden: [join(dir, '..')] });

let dir: string;
let user: Bench['user'];
let open: Bench['open'];
let changed: Bench['changed'];

/** The contracts make benches of their own. */
async function setUpBench() {
  ({ dir, user, open, changed } = await testBench(local, SandboxMode.AUTO));
}

const jobFolders = () => fs.readdirSync(join(dir, 'state/sandbox/jobs'));

describe('in a sandbox', () => {
  sandboxContract(local, SandboxMode.AUTO);
  confinementContract(local, SandboxMode.AUTO);
});

describe('with no sandbox', () => sandboxContract(local, SandboxMode.NONE));

describe.each([
  ['in a sandbox', SandboxMode.AUTO],
  ['with no sandbox', SandboxMode.NONE],
])('a step %s', (_, mode) => {
  beforeEach(setUpBench);

  test("never finds a repository that Cadre's state lies in", async () => {
    const inside = await testBench(
      () => new LocalSandbox({ dir: join(user.path, '.cadre') }),
      mode,
    );
    await using job = await inside.open({}, { checkout: undefined });
    expect(await outputOf(job, 'git status')).toContain('not a git repository');
  });

  test('dies with a killed server, whose checkout is then reclaimed', async () => {
    const { script, count } = strays();
    const server = `import { LocalSandbox } from ${JSON.stringify(join(import.meta.dirname, 'index.ts'))};
      const sandbox = new LocalSandbox({ dir: process.argv[2] });
      const spec = { mode: ${mode}, workspace: 'acme', signal: new AbortController().signal, onOutput: console.log };
      sandbox.open(spec).then((job) => job.run({ command: ['sh', '-c', process.env.SCRIPT], timeoutMs: 9e4 }));`;
    writeFiles(dir, { 'server.js': server });
    await build({
      input: join(dir, 'server.js'),
      platform: 'node',
      tsconfig: 'tsconfig.json',
      transform: { target: 'node20.19' },
      output: { file: join(dir, 'server.mjs') },
    });
    const child = spawn(process.execPath, [join(dir, 'server.mjs'), join(dir, 'state/sandbox')], {
      env: { PATH: process.env.PATH, SCRIPT: `touch left; ${script}; sleep 90` },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    await once(child.stdout, 'data');
    expect(await count()).toBeGreaterThan(1);
    child.kill('SIGKILL');
    await expect.poll(count, { timeout: MINUTE }).toBe(0);
    await using job = await open({}, { mode, checkout: undefined });
    expect(await outputOf(job, 'ls -A')).toBe('');
  });
});

describe('the sandbox', () => {
  beforeEach(setUpBench);

  test('names its remedy when it cannot start', async () => {
    expect(await probeSandbox()).toBeUndefined();
    const { stdout: mkfifo } = await execa('sh', ['-c', 'command -v mkfifo']);
    fs.symlinkSync(mkfifo, join(dir, 'mkfifo'));
    vi.stubEnv('PATH', dir);
    const spec = {
      mode: SandboxMode.AUTO,
      workspace: 'acme',
      signal: new AbortController().signal,
    };
    await expect(
      local(join(dir, 'other')).open({ ...spec, onOutput: () => undefined }),
    ).rejects.toThrow(/install bubblewrap.*sandbox: none/);
  });

  test('shows mounts read-only, without what is hidden in them', async () => {
    writeFiles(dir, { 'data/x': 'x', 'state/token': 'token' });
    fs.symlinkSync(join(dir, 'data'), join(dir, 'alias'));
    await using job = await open();
    const readable = `cat ${dir}/alias/x ${dir}/state/token ${dir}/shop/a.txt 2>/dev/null`;
    expect(await outputOf(job, readable)).toBe('');
    expect(await outputOf(job, readable, { mounts: [join(dir, 'alias')] })).toBe('x');
    expect(await outputOf(job, readable, { mounts: [dir] })).toBe(`x${LINES}`);
    const writable = `for d in ${dir}/data /cadre/objects / . ~ $TMPDIR $CADRE_CACHE; do touch $d/new 2>/dev/null && echo $d; done`;
    expect(await outputOf(job, writable, { mounts: [dir] })).toBe(
      '.\n/cadre/home\n/tmp\n/cadre/cache\n',
    );
    expect(await outputOf(job, 'grep CapEff /proc/self/status')).toMatch(/\t0+\n/);
    expect(await sh(job, ':', { mounts: [join(dir, 'none')] })).toMatchObject({
      ending: 'not_started',
    });
  });

  test('shows toolchains and scripts in the home, but not the home', async () => {
    const home = join(dir, 'home');
    writeFiles(home, {
      '.ssh/key': 'key',
      '.cargo/credentials.toml': 'token',
      '.cargo/bin/tool': '#!/bin/sh\ncat $RUSTUP_HOME/version',
      '.rustup/version': '1.0',
      'agents/agent.sh': 'cat ${0%/*}/beside',
      'agents/beside': 'beside',
      'loose.sh': 'ls -A ${0%/*} ${0%/*}/.cargo',
    });
    fs.chmodSync(join(home, '.cargo/bin/tool'), 0o755);
    vi.stubEnv('HOME', home);
    vi.stubEnv('RUSTUP_HOME', undefined);
    vi.stubEnv('PATH', `${home}:${home}/.cargo/bin:/usr/bin:/bin`);
    await using job = await open();
    const run = (name: string) => outputOf(job, '', { command: ['sh', join(home, name)] });
    expect(await outputOf(job, 'tool')).toBe('1.0');
    expect(await run('agents/agent.sh')).toBe('beside');
    expect(await run('loose.sh')).toBe(
      `${home}:\n.cargo\n.rustup\nloose.sh\n\n${home}/.cargo:\nbin\n`,
    );
    expect(await outputOf(job, `${home}/agents/agent.sh`)).toContain('not found');
  });

  test('reaches only the named hosts, and its own loopback', async () => {
    const named = await serve((_, response) => response.end('named'));
    const other = await serve((_, response) => response.end('other'));
    await using job = await open();
    const get = (flags: string, network: string[]) =>
      outputOf(job, `curl -s ${flags}`, { network });
    expect(await get(named, [])).toBe('');
    for (const route of ['', '--noproxy ""', '--noproxy "" --proxytunnel']) {
      expect(await get(`${route} ${named}`, [named])).toBe('named');
      expect(await get(`${route} ${other}`, [named])).not.toContain('other');
    }
    expect(await get(`--noproxy "" ${other}`, ['127.0.0.1'])).toContain(`add ${other} to network`);
    const own = `const s = http.createServer((_, r) => r.end('own')).listen(0, '127.0.0.1', () => fetch('http://127.0.0.1:' + s.address().port).then((r) => r.text()).then(console.log).then(process.exit))`;
    expect(await outputOf(job, `node -e "${own}"`)).toBe('own\n');
  });
});

describe('a checkout', () => {
  beforeEach(setUpBench);

  test('is read and written without following links out of it', async () => {
    writeFiles(dir, { 'outside/x': 'private' });
    await using job = await open();
    await sh(job, `ln -s ${dir}/outside folder; ln -s ${dir}/outside/x file; mkfifo pipe`);
    for (const path of ['folder/x', 'file', 'pipe', '../index', '/a.txt', '.git/HEAD', 'none']) {
      expect(await job.readFile(path)).toBeUndefined();
    }
    await expect(job.writeFile('folder/x', 'x')).rejects.toThrow('not a file inside the checkout');
    await job.writeFile('file', 'x');
    await job.writeFile('./new/é.txt', 'x');
    await job.writeFile('a.txt', undefined);
    expect(fs.readFileSync(join(dir, 'outside/x'), 'utf8')).toBe('private');
    expect(await changed(job)).toEqual(['a.txt', 'file', 'folder', 'new/é.txt']);
  });

  test('twenty are made at once, set up once, and all reclaimed', async () => {
    const setup = 'echo x >>$CADRE_CACHE/runs; mkdir deps; echo dep >deps/x';
    const results = await Promise.all(
      Array.from({ length: 20 }, async (_, number) => {
        await using job = await open({ setup });
        await job.setUp(MINUTE);
        return [
          await outputOf(job, `cat deps/x $CADRE_CACHE/runs; touch ${number}`),
          await changed(job),
        ];
      }),
    );
    expect(results).toEqual(results.map((_, number) => ['dep\nx\n', [String(number)]]));
    expect(jobFolders()).toEqual([]);
  });

  test('a large one is used again, with no trace of the last job', async () => {
    user.commit(
      Object.fromEntries(Array.from({ length: 700 }, (_, n) => [`src/${n}.txt`, `${n}`])),
    );
    const listing =
      'ls ~; find . -path ./.git -prune -o -printf "%p %y %m\\n" | sort; cat src/*; git status -sb';
    let fresh;
    {
      await using job = await open({ setup: 'echo edit >>a.txt; mkdir deps' });
      fresh = await outputOf(job, listing);
      await job.setUp(MINUTE);
      await sh(
        job,
        'git switch -c x; echo 9 >src/1.txt; rm src/2.txt; git init src; touch ~/x new',
      );
      await job.snapshot();
      await sh(job, 'echo 8 >src/3.txt; chmod 444 src/4.txt; chmod 500 src');
    }
    expect(jobFolders()).toHaveLength(1);
    await using job = await open();
    expect(jobFolders()).toHaveLength(1);
    expect(await outputOf(job, listing)).toBe(fresh);
    expect(await changed(job)).toEqual([]);
  });
});

describe('set-up', () => {
  beforeEach(setUpBench);

  const setup = 'echo ran; mkdir deps out; echo d | tee deps/x out/x ~/x; echo six >>a.txt';

  test('refuses a change that cannot be told apart from it', async () => {
    await using job = await open({ setup });
    await job.setUp(MINUTE);
    await sh(job, 'echo seven >>a.txt');
    await expect(job.snapshot()).rejects.toThrow('changed the same lines of a.txt');
  });

  test('runs again after a failure, for other files, and for another workspace', async () => {
    const outputs = async (source: Partial<Plain<Source>>, workspace = 'acme') => {
      await using job = await open(source, { workspace });
      return (await job.setUp(MINUTE))?.output;
    };
    const failing = { setup: 'echo no; false' };
    expect([await outputs({}), await outputs(failing), await outputs(failing)]).toEqual([
      undefined,
      'no\n',
      'no\n',
    ]);
    await outputs({ setup });
    expect(await outputs({ setup }, 'other')).toContain('ran');
    user.commit({ 'b.txt': 'b' });
    expect(await outputs({ setup })).toContain('ran');
  });

  test('that only installs packages depends only on manifests', async () => {
    const ran = async (files: Record<string, string>) => {
      user.commit(files);
      await using job = await open({ setup: 'npm install --offline --no-audit' });
      const result = await job.setUp(MINUTE);
      expect(result?.exitCode).toBe(0);
      return result?.output !== '';
    };
    expect(await ran({ 'package.json': '{}' })).toBe(true);
    expect(await ran({ 'b.txt': 'b' })).toBe(false);
    expect(await ran({ 'package.json': '{"scripts": {"prepare": "cp b.txt c.txt"}}' })).toBe(true);
    expect(await ran({ 'b.txt': 'other' })).toBe(true);
  });
});
