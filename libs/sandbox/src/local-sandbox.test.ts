import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from '@bufbuild/protobuf';
import { type Plain, SandboxMode, type Source, SourceSchema } from '@cadre/contracts';
import { type Mirror, Mirrors, removeFolder } from '@cadre/git';
import { TestRepository, writeFiles } from '@cadre/testing';
import { execa } from 'execa';
import { build } from 'rolldown';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { type Job, type JobSpec, LocalSandbox, probeSandbox, type Step } from './index.js';

const MINUTE = 60_000;
const LINES = 'one\ntwo\nthree\nfour\nfive\n';

let dir: string;
let user: TestRepository;
let mirror: Mirror;
let sandbox: LocalSandbox;

beforeEach(async () => {
  dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cadre-test-')));
  user = TestRepository.create(join(dir, 'shop'), { 'a.txt': LINES, '.gitignore': 'deps/\n' });
  mirror = await new Mirrors(join(dir, 'state/mirrors')).open({ repo: user.path, branch: '' });
  sandbox = new LocalSandbox({ dir: join(dir, 'state/sandbox'), hidden: [join(dir, 'state')] });
  return async () => {
    vi.unstubAllEnvs();
    await removeFolder(dir);
  };
});

async function open(source: Partial<Plain<Source>> = {}, spec: Partial<JobSpec> = {}) {
  return sandbox.open({
    mode: SandboxMode.AUTO,
    workspace: 'acme',
    checkout: { source: create(SourceSchema, source), mirror, commit: await mirror.tip() },
    signal: new AbortController().signal,
    onOutput: () => undefined,
    ...spec,
  });
}

const sh = (job: Job, script: string, step: Partial<Step> = {}) =>
  job.run({ command: ['sh', '-c', script], timeoutMs: MINUTE, ...step });
const outputOf = async (...args: Parameters<typeof sh>) => (await sh(...args)).output;
const changed = async (job: Job) =>
  mirror.changedPaths(await mirror.treeOf(await mirror.tip()), await job.snapshot());
const jobFolders = () => fs.readdirSync(join(dir, 'state/sandbox/jobs'));

/** A script that leaves processes behind, one in a session of its own, and a count of them. */
function strays() {
  const name = randomUUID();
  const child = `require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 9e4)', '${name}'], { detached, stdio: 'inherit' }).unref()`;
  return {
    script: `node -e "for (const detached of [true, false]) ${child}"; echo started`,
    count: async () => Number((await execa('pgrep', ['-fc', name], { reject: false })).stdout),
  };
}

describe.each([
  ['in a sandbox', SandboxMode.AUTO],
  ['with no sandbox', SandboxMode.NONE],
])('a step %s', (_, mode) => {
  test('gets its input, files and variables, and no others', async () => {
    vi.stubEnv('SERVER_ONLY', 'not for agents');
    await using job = await open({ env: { COLOUR: 'red' } }, { mode });
    const script = 'cat /dev/stdin "$RUN"; echo " $COLOUR$SERVER_ONLY" >/dev/stderr; exit 3';
    expect(await sh(job, script, { input: 'prompt ', files: { RUN: '{}' } })).toEqual({
      ending: 'exited',
      exitCode: 3,
      output: 'prompt {} red\n',
    });
  });

  test('has a working git repository', async () => {
    await using job = await open({}, { mode });
    const script =
      'git switch -qc mine; echo x >b.txt; git add .; git commit -qm Mine; git log --format=%s';
    expect(await outputOf(job, script)).toBe('Mine\nFirst commit\n');
    expect(await changed(job)).toEqual(['b.txt']);
  });

  test("never finds a repository that Cadre's state lies in", async () => {
    sandbox = new LocalSandbox({ dir: join(user.path, '.cadre') });
    await using job = await open({}, { mode, checkout: undefined });
    expect(await outputOf(job, 'git status')).toContain('not a git repository');
  });

  test('shows no secret, even in pieces or in a later step', async () => {
    vi.stubEnv('API_KEY', 'key-123456');
    let live = '';
    await using job = await open({}, { mode, onOutput: (text) => (live += text) });
    const script = 'echo $API_KEY >kept; printf key-12; sleep 0.1; echo 3456';
    expect(await outputOf(job, script, { secrets: ['API_KEY'] })).toBe('[redacted]\n');
    await sh(job, 'cat kept; echo "[$API_KEY]"');
    expect(live).toBe('[redacted]\n[redacted]\n[]\n');
  });

  test('tells a missing program from a failing one', async () => {
    await using job = await open({}, { mode, checkout: undefined });
    expect(await job.run({ command: ['no-such-agent'], timeoutMs: MINUTE })).toMatchObject({
      ending: 'not_started',
      output: expect.stringContaining('no-such-agent: no such program'),
    });
    expect(await sh(job, 'ls -A; exit 127')).toEqual({
      ending: 'exited',
      exitCode: 127,
      output: '',
    });
  });

  test('is stopped at its limit, or after silence', async () => {
    await using job = await open({}, { mode });
    expect(await sh(job, 'sleep 90', { timeoutMs: 50 })).toMatchObject({ ending: 'timed_out' });
    expect(await sh(job, 'sleep 90', { idleTimeoutMs: 50 })).toMatchObject({ ending: 'silent' });
  });

  test.each(['exits', 'is aborted'])('leaves no process when it %s', async (how) => {
    const { script, count } = strays();
    const controller = new AbortController();
    const onOutput = () => how === 'is aborted' && controller.abort(new Error('cancelled'));
    await using job = await open({}, { mode, onOutput, signal: controller.signal });
    if (how === 'exits') expect(await outputOf(job, script)).toBe('started\n');
    else await expect(sh(job, `${script}; sleep 90`)).rejects.toThrow('cancelled');
    expect(await count()).toBe(0);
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
    await expect(sandbox.open({ ...spec, onOutput: () => undefined })).rejects.toThrow(
      /install bubblewrap.*sandbox: none/,
    );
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
    const serve = async (text: string) => {
      const server = createServer((_, response) => response.end(text)).listen(0, '127.0.0.1');
      onTestFinished(() => void server.close());
      await once(server, 'listening');
      return `127.0.0.1:${(server.address() as AddressInfo).port}`;
    };
    const [named, other] = [await serve('named'), await serve('other')];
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

  test('cuts the middle of a flood of output', async () => {
    let live = '';
    await using job = await open({}, { onOutput: (text) => (live += text) });
    const output = await outputOf(job, 'echo first; yes | head -c 33000000; echo last');
    const mark = '[output cut: over the limit of 20 MiB]\n';
    expect([output.slice(0, 5), output.includes(mark), output.slice(-5)]).toEqual([
      'first',
      true,
      'last\n',
    ]);
    expect(live.endsWith(mark)).toBe(true);
    expect(Math.max(output.length, live.length)).toBeLessThan(20 * 1024 * 1024 + 100);
  });
});

describe('a checkout', () => {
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
  const setup = 'echo ran; mkdir deps out; echo d | tee deps/x out/x ~/x; echo six >>a.txt';

  test.each([SandboxMode.AUTO, SandboxMode.NONE])(
    'is cached, and in no change (%i)',
    async (mode) => {
      for (const output of ['ran\nd\n', '']) {
        await using job = await open({ setup }, { mode });
        expect(await job.setUp(MINUTE)).toEqual({ ending: 'exited', exitCode: 0, output });
        expect(await changed(job)).toEqual([]);
        await sh(job, 'sed -i s/one/1/ a.txt; rm .gitignore; touch out/mine; echo more >>deps/x');
        expect(await changed(job)).toEqual(['.gitignore', 'a.txt', 'out/mine']);
        const tree = await job.snapshot();
        const commit = await mirror.commit({ tree, parent: user.head(), author: '', message: 'x' });
        expect((await mirror.readFiles(commit, ['a.txt'])).get('a.txt')).toBe(
          LINES.replace('one', '1'),
        );

        await sh(job, 'rm a.txt; touch junk out/junk');
        await job.restore(tree);
        expect(await outputOf(job, 'sed -n "1p;6p" a.txt; cat ~/x; echo * */*')).toBe(
          '1\nsix\nd\na.txt deps out deps/x out/mine out/x\n',
        );
        expect(await job.snapshot()).toBe(tree);
      }
    },
  );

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

  test('keeps its secrets to itself', async () => {
    vi.stubEnv('NPM_TOKEN', 'npm-123456');
    await using job = await open({
      setup: 'echo $NPM_TOKEN | tee ~/.npmrc',
      secrets: ['NPM_TOKEN'],
    });
    expect((await job.setUp(MINUTE))?.output).toBe('[redacted]\n');
    expect(await outputOf(job, 'echo "[$NPM_TOKEN]"; test -e ~/.npmrc || echo gone')).toBe(
      '[]\ngone\n',
    );
  });
});
