import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HostType, PullRequestState } from '@cadre/contracts';
import { Mirrors } from '@cadre/git';
import { afterEach, beforeEach, describe, expect, test, vi, type TestContext } from 'vitest';
import { DescribedCall } from './description.js';
import { APP_ID, CREDENTIALS, GitHubStandIn } from './stand-in.js';

const TEXT = { title: 'A title', body: 'A body' };
const AS_APP = { tokenEnv: '', app: { id: APP_ID, privateKeyEnv: 'HOST_APP_KEY' } };

beforeEach(() => Object.entries(CREDENTIALS).forEach(([name, value]) => vi.stubEnv(name, value)));
afterEach(() => void vi.unstubAllEnvs().useRealTimers());

async function connect(context: TestContext, entry: object = {}) {
  const github = await GitHubStandIn.start(context);
  const [name, { ca_file: caFile }] = Object.entries(github.hosts())[0]!;
  const host = {
    ...{ name, type: HostType.GITHUB, apiUrl: `https://${name}/api/v3`, caFile },
    ...{ tokenEnv: 'HOST_TOKEN', readTokenEnv: '', pollIntervalMs: 1_000, ...entry },
  };
  const source = { repo: github.url, branch: '', host };
  const dir = mkdtempSync(join(tmpdir(), 'cadre-mirrors-'));
  context.onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const mirrors = new Mirrors(dir);
  const pulls = await mirrors.hosts.pullRequests(source, context.signal);
  const open = async () => {
    github.repo.bare.git('branch', 'topic', 'main');
    return { seen: await pulls.open('topic', 'main', TEXT), pull: github.repo.pulls[0]! };
  };
  /** A commit on the tip, as the integrator would make it. */
  const commit = async (files: Record<string, string>) => {
    const mirror = await mirrors.open(source);
    const parent = await mirror.tip();
    const made = github.repo.push('main', files);
    const tree = await mirror.treeOf(await mirror.tip());
    github.repo.bare.git('update-ref', 'refs/heads/main', parent, made);
    return mirror.commit({ tree, parent, author: 'dev', message: 'Issue: i-1' });
  };
  return { github, repo: github.repo, source, mirrors, pulls, open, commit };
}

test('the stand-in refuses what the description does not allow', () => {
  const call = (method: string, query = '', body = '') =>
    new DescribedCall(method, '/repos/a/b/pulls', new URLSearchParams(query), body);
  expect(() => call('DELETE')).toThrow('not described');
  expect(() => call('GET', 'state=merged')).toThrow('allowed values');
  expect(() => call('POST', '', '{"head":"a"}')).toThrow("required property 'base'");
  expect(() => call('GET').answer(200, [{ merged_by: null }])).toThrow('no field merged_by');
  expect(() => call('GET').answer(200, [{ number: 'one' }])).toThrow('must be integer');
});

test('opening again gives the same pull request, and a merge shows its commit', async (context) => {
  const { repo, pulls, open } = await connect(context);
  expect(await pulls.find('topic')).toBeUndefined();
  const { seen, pull } = await open();
  expect(seen).toMatchObject({ state: PullRequestState.OPEN, mergedCommit: '' });
  expect(await pulls.open('topic', 'main', TEXT)).toEqual(seen);
  pull.mergeable = false;
  expect([seen.conflicts, (await pulls.read(1, 'topic')).conflicts]).toEqual([false, true]);
  const mergedCommit = repo.merge(pull);
  await pulls.close(1);
  expect(await pulls.find('topic')).toMatchObject({
    ...{ state: PullRequestState.MERGED, mergedCommit, mergedBy: 'owner' },
  });
  await expect(pulls.read(1, 'another')).rejects.toThrow('is not from another');
});

describe('feedback', () => {
  test('trusts only what people with write access have submitted', async (context) => {
    const { repo, pulls, open } = await connect(context);
    const { seen, pull } = await open();
    repo.permissions['linter[bot]'] = 'write';
    repo.review(pull, 'writer', 'CHANGES_REQUESTED', '', 'On a line.');
    repo.review(pull, 'owner', 'COMMENTED', 'In general.');
    repo.review(pull, 'owner', 'APPROVED', 'Praise.');
    for (const state of ['PENDING', 'DISMISSED']) repo.review(pull, 'owner', state, 'No.', 'No.');
    for (const who of ['reader', 'stranger', 'linter[bot]'])
      repo.review(pull, who, 'CHANGES_REQUESTED', 'No.', 'No.');
    const { comments } = await pulls.feedback(seen);
    expect(comments.filter(({ trusted }) => trusted)).toMatchObject([
      { author: 'writer', text: 'Changes are requested.' },
      { author: 'owner', text: 'In general.' },
      { author: 'writer', text: 'On a line.', place: 'a.txt:1' },
    ]);
  });

  test('holds the failures of check runs and statuses, with their causes', async (context) => {
    const { repo, pulls, open } = await connect(context);
    const { seen } = await open();
    const log = `${'noise\n'.repeat(500_000)}2020-01-01T00:00:00.1Z \x1b[31m1 is not 2\n##[error]Process completed with exit code 1.\n${'cleaning\n'.repeat(5_000)}`;
    repo.checkRun(seen.head, 'tests', 'failure', { log, notes: ['Wrong here.'] });
    for (const conclusion of ['success', 'cancelled', null])
      repo.checkRun(seen.head, 'x', conclusion);
    for (const state of ['failure', 'success']) repo.status(seen.head, 'mended', state);
    repo.status(seen.head, 'deploy', 'error');
    const { checks } = await pulls.feedback(seen);
    expect(checks.map(({ outcome }) => outcome).join(' ')).toBe(
      'failed no_failure no_failure running no_failure failed',
    );
    const [tests, deploy] = checks.filter((check) => check.outcome === 'failed');
    expect(tests?.output).toMatch(
      /^tests says so\n\na.txt:1: Wrong here.\n[^]*noise\n1 is not 2\n.*code 1.$/,
    );
    expect(deploy).toMatchObject({ name: 'deploy', output: 'deploy is at error' });
  });

  test('follows pages, also one that appears behind a full one, and asks conditionally', async (context) => {
    const { github, repo, pulls, open } = await connect(context);
    const { seen, pull } = await open();
    repo.review(pull, 'writer', 'COMMENTED', '', ...Array.from({ length: 100 }, String));
    for (let runs = 0; runs < 101; runs++) repo.checkRun(seen.head, 'job', 'success');
    await pulls.feedback(seen);
    repo.review(pull, 'writer', 'COMMENTED', '', 'The last.');
    const feedback = await pulls.feedback(seen);
    expect([feedback.comments.length, feedback.checks.length]).toEqual([101, 101]);
    github.calls.length = 0;
    expect(await pulls.feedback(seen)).toEqual(feedback);
    expect(github.calls.map((call) => call.slice(-3))).toEqual(Array(6).fill('304'));
  });

  test('holds the jobs of GitHub Actions for a fine-grained token, which cannot see check runs', async (context) => {
    const { github, repo, pulls, open } = await connect(context);
    const { seen } = await open();
    for (const conclusion of ['success', 'failure', null])
      repo.checkRun(seen.head, 'tests', conclusion, { log: '1 is not 2' });
    github.intercept = (operation, perform) =>
      operation.startsWith('checks/') ? { status: 403, fields: { message: 'No' } } : perform();
    await pulls.probe(seen.head);
    expect(await pulls.feedback(seen)).toMatchObject({
      checks: [{ id: 'check:2', name: 'tests', output: '1 is not 2' }, { outcome: 'running' }],
      problem: '',
    });
    expect(github.calls.filter((call) => call.endsWith('403'))).toHaveLength(1);
  });

  test('is read in part by a token that may see neither', async (context) => {
    const { github, repo, pulls, open } = await connect(context);
    const { seen } = await open();
    repo.status(seen.head, 'ci', 'failure');
    const headers = { 'x-accepted-github-permissions': 'actions=read' };
    github.intercept = (operation, perform) =>
      /^(checks|actions)\//.test(operation)
        ? { status: 403, fields: { message: 'No' }, headers }
        : perform();
    expect(await pulls.feedback(seen)).toMatchObject({
      checks: [{ name: 'ci' }],
      problem: expect.stringContaining('give the token in HOST_TOKEN actions=read'),
    });
  });
});

const SPENT = {
  'x-ratelimit-remaining': '0',
  'x-ratelimit-reset': '900',
  date: new Date(0).toUTCString(),
};

test.for([
  ['a primary limit', 403, SPENT, [900]],
  ['the last request before a primary limit', 200, SPENT, [900]],
  ['a secondary limit that names a time', 429, { 'retry-after': '90' }, [90]],
  ['a secondary limit that names none', 403, {}, [60, 120, 240]],
] as const)(
  'after %s nothing is sent until it is over',
  async ([, status, headers, waits], context) => {
    const { github, pulls, open } = await connect(context);
    await open();
    vi.useFakeTimers({ toFake: ['Date'] });
    const fields = { message: 'You have exceeded a secondary rate limit' };
    github.intercept = (_, perform) => ({
      ...(status === 200 ? perform() : { status, fields }),
      headers,
    });
    for (const seconds of waits) {
      github.calls.length = 0;
      await pulls.read(1, 'topic').catch(() => undefined);
      vi.advanceTimersByTime(seconds * 1_000 - 1);
      await expect(pulls.find('topic')).rejects.toMatchObject({
        code: 'unavailable',
        message: expect.stringContaining('limits requests until'),
      });
      expect(github.calls).toEqual([`pulls/get ${status}`]);
      vi.advanceTimersByTime(1);
    }
    github.intercept = undefined;
    expect((await pulls.read(1, 'topic')).number).toBe(1);
  },
);

describe('credentials', () => {
  test('git fetches with the read token, and pushes with the other', async (context) => {
    const { github, mirrors, source, commit } = await connect(context, {
      readTokenEnv: 'HOST_READ_TOKEN',
    });
    const made = await commit({ 'a.txt': 'a' });
    const mirror = await mirrors.open(source);
    const tip = await mirror.tip();
    vi.stubEnv('HOST_TOKEN', '');
    expect(await mirror.publish(tip, made)).toMatchObject({
      reason: expect.stringContaining('HOST_TOKEN is not set'),
    });
    vi.stubEnv('HOST_TOKEN', ` ${CREDENTIALS.HOST_TOKEN}\r\n`);
    expect(await mirror.publish(tip, made)).toEqual({ kind: 'published' });
    expect(new Set(github.calls)).toEqual(new Set(['git fetch read', 'git push write']));
  });

  test("an app's token is kept, and renewed when it is revoked or about to expire", async (context) => {
    const { github, pulls, mirrors, source } = await connect(context, AS_APP);
    const issued = () => github.calls.filter((call) => call.endsWith('token 201')).length;
    await Promise.all([pulls.find('topic'), pulls.find('topic')]);
    expect(issued()).toBe(1);
    github.tokens.clear();
    await pulls.find('topic');
    expect(issued()).toBe(2);
    // The cache reads the clock at most once a millisecond.
    const later = performance.now() + 56 * 60_000;
    const clock = vi.spyOn(performance, 'now').mockReturnValue(later);
    await sleep(2);
    await pulls.find('topic').finally(() => clock.mockRestore());
    expect(issued()).toBe(3);
    await mirrors.open(source);
    expect(github.calls.at(-1)).toBe('git fetch read');
    expect(github.calls.filter((call) => call.endsWith('401'))).toHaveLength(1);
  });

  test.for([
    [{}, 'revoked-secret', 'answered 401 (Bad credentials): renew the token in HOST_TOKEN'],
    [{}, 'two\nlines-secret', 'HOST_TOKEN must hold a token and nothing else'],
    [
      { ...AS_APP, app: { id: APP_ID, privateKeyEnv: 'HOST_TOKEN' } },
      'secret',
      'private key, as PEM',
    ],
    [{ caFile: '' }, 'secret', "set the host's ca_file"],
  ] as const)(
    'that do not work say why, and are not repeated (%#)',
    async ([entry, token, message], context) => {
      const { pulls } = await connect(context, entry);
      vi.stubEnv('HOST_TOKEN', token);
      const error = await pulls.find('topic').catch((thrown: Error) => thrown);
      expect(error).toMatchObject({ name: 'Refusal', message: expect.stringContaining(message) });
      expect(JSON.stringify(error, Object.getOwnPropertyNames(error))).not.toContain('secret');
    },
  );
});

test("a fix replaces Cadre's commit, and is merged with others' unless they conflict", async (context) => {
  const { repo, mirrors, source, commit } = await connect(context);
  const branch = await mirrors.sideBranch(source, 'cadre/x');
  const put = async (made: string, earlier: string) => {
    const from = await branch.head();
    expect(await branch.move(from, await branch.headWith(made, from, earlier))).toEqual({
      kind: 'published',
    });
    return made;
  };
  await put(await commit({ 'a.txt': '1' }), '');
  const second = await put(await commit({ 'a.txt': '2' }), '');
  expect(await branch.head()).toBe(second);

  const theirs = repo.push('cadre/x', { 'b.txt': 'theirs' });
  expect(await branch.move(second, await commit({ 'a.txt': 'late' }))).toEqual({ kind: 'moved' });
  const third = await put(await commit({ 'a.txt': '3' }), second);
  const fourth = await put(await commit({ 'a.txt': '4' }), third);
  expect(repo.files('cadre/x')).toEqual({ 'a.txt': '4', 'b.txt': 'theirs' });
  expect(repo.bare.git('rev-list', 'cadre/x')).toContain(theirs);

  repo.push('cadre/x', { 'a.txt': 'theirs' });
  await expect(put(await commit({ 'a.txt': '5' }), fourth)).rejects.toThrow(
    'conflict with the fix in a.txt',
  );
});

test.for(['merge', 'squash', 'rebase'] as const)(
  'a %s of several commits is reverted whole',
  async (method, context) => {
    const { repo, mirrors, source, open } = await connect(context);
    const { pull } = await open();
    const first = repo.push('topic', { 'a.txt': 'a' });
    repo.push('topic', { 'b.txt': 'b' });
    const before = repo.push('main', { 'c.txt': 'c' });
    const merged = repo.merge(pull, method);
    const mirror = await mirrors.open(source);
    const landed = { merge: first, squash: merged, rebase: repo.bare.head('main~1') }[method];
    expect(await mirror.revert(merged, merged, landed)).toEqual({
      kind: 'clean',
      tree: await mirror.treeOf(before),
    });
  },
);
