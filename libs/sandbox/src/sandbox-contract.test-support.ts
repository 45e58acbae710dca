import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { create } from '@bufbuild/protobuf';
import { type SandboxMode, SourceSchema } from '@cadre/contracts';
import { expect, test, vi } from 'vitest';
import { LINES, type MakeSandbox, MINUTE, outputOf } from './test-bench.test-support.js';
import { serve, sh, strays, testBench } from './test-bench.test-support.js';

/** What every sandbox does. A job takes a while to start in a pod, so each test makes the most of one. */
export function sandboxContract(make: MakeSandbox, mode: SandboxMode) {
  const bench = () => testBench(make, mode);

  test('a step gets its input, files and variables, and shows no secret, even in pieces or later', async () => {
    vi.stubEnv('SERVER_ONLY', 'not for agents');
    vi.stubEnv('API_KEY', 'key-123456');
    let live = '';
    const { open } = await bench();
    await using job = await open(
      { env: { COLOUR: 'red' } },
      { onOutput: (text) => (live += text) },
    );

    const leak = 'echo $API_KEY >kept; printf key-12; sleep 0.1; echo 3456';
    expect(await outputOf(job, leak, { secrets: ['API_KEY'] })).toBe('[redacted]\n');
    await sh(job, 'cat kept; echo "[$API_KEY]"');
    expect(live).toBe('[redacted]\n[redacted]\n[]\n');

    const script = 'cat /dev/stdin "$RUN"; echo " $COLOUR$SERVER_ONLY" >/dev/stderr; exit 3';
    expect(await sh(job, script, { input: 'prompt ', files: { RUN: '{}' } })).toEqual({
      ending: 'exited',
      exitCode: 3,
      output: 'prompt {} red\n',
    });
  });

  test('a step that cannot start is told from one that fails, is too slow or falls silent', async () => {
    await using job = await (await bench()).open({}, { checkout: undefined });
    expect(await job.run({ command: ['no-such-agent'], timeoutMs: MINUTE })).toMatchObject({
      ending: 'not_started',
      output: expect.stringContaining('no-such-agent: no such program'),
    });
    expect(await sh(job, 'echo \0')).toMatchObject({ ending: 'not_started' });
    expect(await sh(job, 'ls -A; exit 127')).toEqual({
      ending: 'exited',
      exitCode: 127,
      output: '',
    });
    expect(await sh(job, 'sleep 90', { timeoutMs: 50 })).toMatchObject({ ending: 'timed_out' });
    expect(await sh(job, 'sleep 90', { idleTimeoutMs: 50 })).toMatchObject({ ending: 'silent' });
  });

  test('a step leaves no process when it exits, or is aborted', async () => {
    const { script, count } = strays();
    const controller = new AbortController();
    const onOutput = (text: string) =>
      text.includes('now') && controller.abort(new Error('cancelled'));
    await using job = await (await bench()).open({}, { onOutput, signal: controller.signal });
    expect(await outputOf(job, script)).toBe('started\n');
    expect(await count()).toBe(0);
    await expect(sh(job, `${script}; echo now; sleep 90`)).rejects.toThrow('cancelled');
    expect(await count()).toBe(0);
  });

  test('a checkout is a repository that starts from a given tree, and is captured and put back', async () => {
    const { open, mirror, changed } = await bench();
    let tree;
    {
      await using job = await open();
      const commit = 'git switch -qc mine; echo x >b.txt; git add .; git commit -qm Mine';
      expect(await outputOf(job, `${commit}; git log --format=%s`)).toBe('Mine\nFirst commit\n');
      await sh(job, 'ln -s /etc folder; ln -s /etc/passwd file');
      expect([await job.readFile('folder/passwd'), await job.readFile('file')]).toEqual([
        undefined,
        undefined,
      ]);
      await expect(job.writeFile('folder/x', 'x')).rejects.toMatchObject({ code: 'invalid' });
      await job.writeFile('new/é.txt', 'é');
      await job.writeFile('a.txt', undefined);
      expect(await changed(job)).toEqual(['a.txt', 'b.txt', 'file', 'folder', 'new/é.txt']);
      tree = await job.snapshot();
    }
    const checkout = { source: create(SourceSchema), mirror, commit: await mirror.tip(), tree };
    await using job = await open({}, { checkout });
    expect([await job.readFile('new/é.txt'), await job.snapshot()]).toEqual(['é', tree]);
    await job.restore(await mirror.treeOf(checkout.commit));
    expect(await outputOf(job, 'ls; cat a.txt')).toBe(`a.txt\n${LINES}`);
  });

  test('a step holds a conversation and calls its service, while its files are looked at', async () => {
    const { open, changed } = await bench();
    await using job = await open();
    const large = randomBytes(3_000_000);
    const sum = `${hash('sha256', large)}  -\n`;
    const heard: unknown[] = [];
    const script = `touch early; echo ready; cat | curl -s --data-binary @- $URL | sha256sum; echo aside >&2`;
    const result = await sh(job, script, {
      service: {
        variable: 'URL',
        handler: (request, response) => void buffer(request).then((body) => response.end(body)),
      },
      async converse({ stdin, stdout, env }) {
        await once(stdout, 'readable');
        heard.push(env.URL, await changed(job));
        stdin.end(large);
        heard.push(await text(stdout));
      },
    });
    expect(heard).toEqual([expect.stringMatching(/^http:/), ['early'], `ready\n${sum}`]);
    expect(result.output).toBe('aside\n');
  });

  test('set-up is cached, keeps its secrets to itself and is in no change, and a session is kept', async () => {
    vi.stubEnv('NPM_TOKEN', 'npm-123456');
    const { open, mirror, user, changed } = await bench();
    const setup = `echo $NPM_TOKEN | tee ~/.npmrc; mkdir deps out; echo d | tee deps/x out/x ~/x $CADRE_CACHE/x; echo six >>a.txt`;
    for (const [output, note] of [
      ['[redacted]\nd\n', undefined],
      ['', 'a note'],
    ]) {
      await using job = await open({ setup, secrets: ['NPM_TOKEN'] });
      expect(await job.setUp(MINUTE)).toEqual({ ending: 'exited', exitCode: 0, output });
      expect(await changed(job)).toEqual([]);
      expect(await outputOf(job, 'echo "[$NPM_TOKEN]"; ls ~/.npmrc 2>/dev/null')).toBe('[]\n');
      await sh(job, 'sed -i s/one/1/ a.txt; rm .gitignore; touch out/mine; echo more >>deps/x');
      expect(await changed(job)).toEqual(['.gitignore', 'a.txt', 'out/mine']);
      const tree = await job.snapshot();
      const commit = await mirror.commit({ tree, parent: user.head(), author: '', message: 'x' });
      expect((await mirror.readFiles(commit, ['a.txt'])).get('a.txt')).toBe(
        LINES.replace('one', '1'),
      );

      await sh(job, 'rm a.txt; touch junk out/junk');
      await job.restore(tree);
      expect(await outputOf(job, 'sed -n "1p;6p" a.txt; cat ~/x $CADRE_CACHE/x; echo * */*')).toBe(
        '1\nsix\nd\nd\na.txt deps out deps/x out/mine out/x\n',
      );
      expect(await job.snapshot()).toBe(tree);

      expect(await job.recall('session')).toBe(note);
      expect(await outputOf(job, 'cat ~/.agent/* 2>/dev/null')).toBe(note ? 'said' : '');
      await job.writeHomeFile('.agent/words', 'said');
      await job.writeHomeFile('.agent/login', 'npm-123456');
      await job.remember('session', 'a note', ['.agent']);
    }
  });
}

/** What every sandbox does that confines its steps. */
export function confinementContract(make: MakeSandbox, mode: SandboxMode) {
  test('a step writes only to its own folders, leaves nothing running, and its proxy serves only its hosts', async () => {
    await using job = await (await testBench(make, mode)).open();
    const objects = '$(cat .git/objects/info/alternates)';
    const writable = `for d in / /usr ${objects} . ~ $TMPDIR $CADRE_CACHE; do touch $d/new 2>/dev/null && echo $d; done`;
    expect(await outputOf(job, writable)).toBe('.\n/cadre/home\n/tmp\n/cadre/cache\n');
    expect(await outputOf(job, 'ls /tmp/new')).toContain('No such file');

    const { script, count } = strays();
    await sh(job, `env -i PATH="$PATH" ${script}`);
    expect(await count()).toBe(0);

    const named = await serve((_, response) => response.end('named'));
    const other = await serve((_, response) => response.end('other'));
    for (const route of ['--noproxy ""', '--noproxy "" --proxytunnel']) {
      const get = (host: string) =>
        outputOf(job, `curl -sS ${route} ${host}`, { network: [named] });
      expect(await get(named)).toBe('named');
      expect(await get(other)).toMatch(/to network to reach it|403/);
    }
    expect(await outputOf(job, 'echo "[$HTTPS_PROXY]"')).toBe('[]\n');
  });

  test('the middle of a flood of output is cut', async () => {
    let live = '';
    const { open } = await testBench(make, mode);
    await using job = await open({}, { onOutput: (text) => (live += text) });
    const output = await outputOf(job, 'echo first; yes | head -c 22000000; echo last');
    const mark = '[output cut: over the limit of 20 MiB]\n';
    expect([output.slice(0, 5), output.includes(mark), output.slice(-5)]).toEqual([
      'first',
      true,
      'last\n',
    ]);
    expect(live.endsWith(mark)).toBe(true);
    expect(Math.max(output.length, live.length)).toBeLessThan(20 * 1024 * 1024 + 100);
  });
}
