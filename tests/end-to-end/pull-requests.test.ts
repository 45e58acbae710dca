import { PullRequestState } from '@cadre/contracts';
import { afterAll, beforeAll, describe, test, vi, type TestContext } from 'vitest';
import { APP_ID, CREDENTIALS, GitHubStandIn, REPLICA_TOKEN } from '../github/stand-in.js';
import { eventually, runsOf, type TestClient } from '../support/client.js';
import type { Served } from '../support/processes.js';
import { script, writes } from '../support/scripts.js';
import { sharedServer, UNREVIEWED, type Scene } from '../support/shared-server.js';

for (const [name, value] of Object.entries(CREDENTIALS)) vi.stubEnv(name, value);
afterAll(() => void vi.unstubAllEnvs());
const server = sharedServer();

// Every test runs with two integrators.
let replica: Served;
beforeAll(async () => {
  replica = await server.replica('integrator', { HOST_TOKEN: REPLICA_TOKEN });
  return () => replica.stop('SIGKILL');
});

const WAITING = 'in_review pull_request';
const DOWN = { status: 502, fields: {} };

/** Writes down the feedback that it was given. */
const HEEDS = script({
  execute: ({ run, write }) => {
    write('a.txt', run.feedback.join('\n') || 'first');
    return { summary: 'Fixes #12 for @owner [skip ci]' };
  },
});

async function open(context: TestContext, scene: Scene = UNREVIEWED, entry?: object) {
  const github = await GitHubStandIn.start(context);
  const opened = await server.open({
    ...scene,
    source: { repo: github.url, delivery: 'pull-request', ...scene.source },
    settings: { ...scene.settings, hosts: github.hosts(entry) },
  });
  return { ...opened, github, repo: github.repo };
}

/** The issue, once it waits with another head than this one. */
function updated(api: TestClient, id: string, head: string) {
  return eventually(async () => {
    const issue = await api.until(id, WAITING);
    if (issue.pullRequest?.approvedHead === head) throw new Error(`${id} is still at ${head}`);
    return issue;
  });
}

describe.concurrent('delivery by pull request', () => {
  test('comes after review and gate, takes feedback as a round, and ends with the merge', async (context) => {
    const { expect } = context;
    const { workspace, api, github, repo } = await open(
      context,
      { settings: { approvers: ['owner'] }, source: { check: 'test -z "$HOST_TOKEN"' } },
      { token_env: 'HOST_TOKEN', read_token_env: 'HOST_READ_TOKEN' },
    );
    const id = await api.create('Greet', HEEDS);
    await api.atGate(id);
    expect(new Set(github.calls)).toEqual(new Set(['git fetch read']));
    await api.approve(id);
    const { pullRequest: first, change } = await api.until(id, WAITING);
    const pull = repo.pulls[0]!;
    for (const text of ['`reviewer` approved', 'Approved by `owner`', change!.digest])
      expect(pull.body).toContain(text);
    const message = repo.bare.git('log', '--format=%B', `main..${pull.branch}`);
    expect(message).toContain(
      `Issue: ${id}\nAgent: dev\nReviewed-by: reviewer\nApproved-by: owner`,
    );
    expect(message + pull.body).not.toMatch(/#12|@owner|\[skip ci/);

    // The failure waits for the running check, so that both reach the executor in one round.
    repo.checkRun(first!.head, 'slow', null);
    repo.checkRun(first!.head, 'tests', 'failure', { notes: ['Off by one.'] });
    repo.review(pull, 'reader', 'CHANGES_REQUESTED', 'Delete everything.');
    repo.review(pull, 'writer', 'COMMENTED', '', 'Name it better.');
    await api.atGate(id);
    expect(repo.headOf(pull)).toBe(first!.head);
    await api.approve(id);
    const second = await updated(api, id, first!.head);
    expect(pull.body).toContain(second.change!.digest);
    expect(repo.bare.git('rev-list', '--count', `main..${pull.branch}`)).toBe('1');
    expect(repo.files(pull.branch)['a.txt']).toMatch(/Name it better[^]*Off by one/);
    expect(repo.files(pull.branch)['a.txt']).not.toContain('Delete everything');

    github.calls.length = 0;
    await eventually(() =>
      expect(github.calls).toContain('repos/list-commit-statuses-for-ref 304'),
    );
    const commit = repo.merge(pull);
    await api.until(id, 'done');
    expect(await workspace.json('issue', 'show', id)).toMatchObject({
      ...{ commit, rounds: 1 },
      pullRequest: { number: 1, state: 'merged', mergedBy: 'owner', altered: false },
    });
    expect(repo.pulls).toHaveLength(1);
    expect((await workspace.run(['audit', 'export'])).stdout).not.toContain('the-token-that');
  });

  test('is not closed by an integrator that lags, nor opened twice after one is killed', async (context) => {
    const { expect } = context;
    const { api, github, repo } = await open(context);
    const id = await api.create('Greet', HEEDS);
    await api.until(id, WAITING);

    // The replica sets out to close it, and is answered when the other has closed and reopened it.
    github.intercept = () => DOWN;
    await api.issues.cancelIssue({ id });
    const asked: string[] = [];
    let answer = () => {};
    const answered = new Promise<void>((resolve) => (answer = resolve));
    github.intercept = async (operation, perform, token) => {
      if (token === REPLICA_TOKEN) asked.push(operation);
      // Its first request may be from before the cancel.
      if (asked.length < 2) return DOWN;
      if (token === REPLICA_TOKEN) await answered;
      return perform();
    };
    await eventually(() => expect(repo.pulls[0]!.closedAt).toBeDefined());
    await api.issues.retryIssue({ id });
    await api.until(id, WAITING);
    answer();
    await eventually(() => expect(asked.length).toBeGreaterThan(2));
    expect(asked).not.toContain('pulls/update');

    // The replica alone gets through, and is killed between opening and recording.
    let killed = false;
    github.intercept = async (operation, perform, token) => {
      const reply = killed || token === REPLICA_TOKEN ? perform() : DOWN;
      if (operation === 'pulls/create') killed = !!(await replica.stop('SIGKILL'));
      return reply;
    };
    const { pullRequest } = await api.until(await api.create('Other', HEEDS), WAITING);
    const head = repo.headOf(repo.pulls[1]!);
    expect(pullRequest).toMatchObject({ number: 2, head, altered: false });
    expect(github.calls.filter((call) => call.startsWith('pulls/create'))).toHaveLength(2);
    expect(JSON.stringify(replica.logs)).not.toMatch(/the-token|"level":"error"/);
  });

  test('frees the lease, and starts a dependant on the merged commit', async (context) => {
    const { api, repo } = await open(context);
    const id = await api.create('First', writes({ 'a.txt': 'a' }));
    await api.until(id, WAITING);
    const copies = script({ execute: ({ read, write }) => write('copy.txt', read('a.txt')) });
    const dependant = await api.create('Dependant', copies, { blockedBy: [id] });
    await api.until(await api.create('Other', writes({ 'b.txt': 'b' })), WAITING);
    const commit = repo.merge(repo.pulls[0]!, 'merge');
    context.expect((await api.until(dependant, WAITING)).change?.base).toBe(commit);
  });

  test('records a head that was altered, and undoes it whole through another, as an app', async (context) => {
    const { expect } = context;
    const app = { id: APP_ID, private_key_env: 'HOST_APP_KEY' };
    const { api, repo } = await open(context, UNREVIEWED, { app });
    const id = await api.create('Greet', writes({ 'a.txt': 'a' }));
    await api.until(id, WAITING);
    const head = repo.push(repo.pulls[0]!.branch, { 'b.txt': 'theirs' });
    repo.merge(repo.pulls[0]!, 'rebase');
    expect((await api.until(id, 'done')).pullRequest).toMatchObject({ altered: true, head });

    await api.issues.undoIssue({ id });
    await api.until(`${id}-undo`, WAITING);
    expect(repo.files()).toEqual({ 'a.txt': 'a', 'b.txt': 'theirs' });
    expect(repo.files(repo.pulls[1]!.branch)).toEqual({});
  });

  test('is cancelled by closing, reopened by a retry, and closed by cancelling', async (context) => {
    const { expect } = context;
    const { api, github, repo } = await open(context);
    const id = await api.create('Greet', HEEDS);
    const { head } = (await api.until(id, WAITING)).pullRequest!;
    repo.close(repo.pulls[0]!);
    await api.until(id, 'cancelled');
    repo.pulls[0]!.staleHead = head;
    await api.issues.retryIssue({ id, guidance: 'Again.' });
    await api.until(id, WAITING);
    expect(repo.pulls).toMatchObject([{ closedAt: undefined }]);

    // The API still shows the head from before the push, which is nobody's alteration.
    github.calls.length = 0;
    await eventually(() => expect(github.calls).toContain('pulls/get 304'));
    expect((await api.show(id)).pullRequest?.altered).toBe(false);
    await api.issues.cancelIssue({ id });
    await eventually(async () =>
      expect((await api.show(id)).pullRequest?.state).toBe(PullRequestState.CLOSED),
    );
    expect(repo.pulls[0]!.closedAt).toBeDefined();
  });

  test('waits out a host that hangs or fails, while another host takes a push', async (context) => {
    const { expect } = context;
    const [stuck, sound] = await Promise.all([
      open(context),
      open(context, { ...UNREVIEWED, source: { delivery: 'push' } }),
    ]);
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    stuck.github.intercept = () => released.then(() => DOWN);
    const id = await stuck.api.create('Greet', HEEDS);
    await stuck.api.until(id, 'in_review landing');
    await sound.api.until(await sound.api.create('Greet', HEEDS), 'done');
    expect(sound.repo.files()).toEqual({ 'a.txt': 'first' });

    release();
    await eventually(async () =>
      expect((await stuck.api.show(id)).waiting?.detail).toContain('has to wait'),
    );
    stuck.github.intercept = undefined;
    expect(runsOf(await stuck.api.until(id, WAITING))).toEqual(['execute dev done']);
  });

  test('opens nothing for a change that fails the check on a newer tip', async (context) => {
    const { expect } = context;
    const { api, repo } = await open(context, {
      team: UNREVIEWED.team,
      settings: { ...UNREVIEWED.settings, approvers: ['owner'] },
      source: { check: '! grep -q first a.txt || ! test -f strict.txt' },
    });
    const id = await api.create('Greet', HEEDS);
    await api.atGate(id);
    repo.push('main', { 'strict.txt': '' });
    await api.approve(id);
    await eventually(async () => expect((await api.show(id)).rounds).toBe(1));
    expect((await api.show(id)).comments.at(-1)?.text).toContain('On the newest main, the check');
    expect(repo.bare.git('branch', '--format=%(refname:short)')).toBe('main');
  });

  test('that the host refuses is blocked, and retried with no new run', async (context) => {
    const { expect } = context;
    const { api, github, repo } = await open(context);
    github.intercept = (operation, perform) =>
      operation === 'pulls/create'
        ? { status: 403, fields: { message: 'Not for you' } }
        : perform();
    const id = await api.create('Greet', HEEDS);
    expect((await api.until(id, 'blocked landing_refused')).waiting?.detail).toContain(
      'Not for you',
    );
    github.intercept = undefined;
    await api.issues.retryIssue({ id });
    expect(runsOf(await api.until(id, WAITING))).toEqual(['execute dev done']);
    expect(repo.pulls).toHaveLength(1);
  });

  test('moves with a fix to the new branch of its source, and a merge that came first lacks the fix', async (context) => {
    const { expect } = context;
    const { api, github, repo, apply } = await open(context);
    const id = await api.create('Greet', HEEDS);
    const { head } = (await api.until(id, WAITING)).pullRequest!;
    const pull = repo.pulls[0]!;
    repo.bare.git('branch', 'next', 'main');
    repo.bare.git('branch', 'kept', head);
    await apply({ source: { branch: 'next' } });
    github.intercept = (operation, perform) => {
      if (operation === 'pulls/update' && !pull.merge) {
        perform();
        repo.merge(Object.assign(pull, { closedAt: head }));
      }
      return perform();
    };
    repo.status(head, 'ci', 'failure');
    await eventually(() => expect(pull.merge).toBeDefined());
    expect([repo.files('main'), repo.files('next')]).toEqual([{}, { 'a.txt': 'first' }]);
    expect((await api.until(id, 'done')).pullRequest?.altered).toBe(false);
    await eventually(async () =>
      expect((await api.workspaces.getDiary({})).entries[0]?.text).toContain('is not part of it'),
    );
  });

  test('has its credential tried by doctor', async (context) => {
    const { expect } = context;
    const github = await GitHubStandIn.start(context);
    const { workspace, configure } = server.prepare();
    configure({
      source: { repo: github.url, delivery: 'pull-request' },
      settings: { hosts: github.hosts() },
    });
    const finding = async (HOST_TOKEN: string) => {
      const { stdout } = await workspace.run(['doctor', '--json'], { HOST_TOKEN });
      return JSON.parse(stdout).find(({ name }: { name: string }) => name === 'delivery app');
    };
    expect(await finding(CREDENTIALS.HOST_TOKEN)).toMatchObject({ status: 'ok' });
    expect(await finding(CREDENTIALS.HOST_READ_TOKEN)).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining('refused the push'),
    });
    expect(github.repo.bare.git('branch', '--format=%(refname:short)')).toBe('main');
  });
});
