import { join } from 'node:path';
import { MessageKind, RunOutcome } from '@cadre/contracts';
import { SERVICE_NAMES } from '@cadre/domain';
import { startNatsServer } from '@cadre/nats-server';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { eventually, runsOf, type TestClient } from '../support/client.js';
import { ADMIN_TOKEN, serve, type Served } from '../support/processes.js';
import { scriptedTeam, type TeamScript } from '../support/scripted-team.js';
import { TestWorkspace } from '../support/workspace.js';

const host = new TestWorkspace();
let nats: Awaited<ReturnType<typeof startNatsServer>>;
let services: Served[] = [];

beforeAll(async () => {
  process.env.DEPLOY_KEY = 'the-deploy-key';
  nats = await startNatsServer({ dir: join(host.root, 'nats') });
  const names = [...SERVICE_NAMES.filter((name) => name !== 'forge'), 'executor' as const];
  services = await Promise.all(
    names.map((name, index) => serve(name, join(host.root, `${name}-${index}`), nats)),
  );
});

afterAll(async () => {
  await Promise.all(services.map((service) => service.stop()));
  await nats.stop();
  host.remove();
  expect(services.flatMap(({ logs }) => logs).filter(({ level }) => level === 'error')).toEqual([]);
});

async function team(script: TeamScript, settings?: object) {
  const scene = await scriptedTeam(
    { grpc: services[0]!.grpc, token: ADMIN_TOKEN },
    script,
    settings,
  );
  onTestFinished(() => scene.workspace.remove());
  return scene;
}

function sessionOf(
  api: TestClient,
  member: string,
  holds: (briefs: number, run: string) => boolean,
) {
  return eventually(async () => {
    const session = (await api.workspaces.listSessions({})).sessions.find(
      (each) => each.member === member,
    )!;
    if (!holds(session.briefs.length, session.run))
      throw new Error(`${member} holds ${session.briefs.length} briefs`);
    return session;
  });
}

test('with two executors, briefs that arrive during a turn share the next one, and each requester wakes once', async () => {
  const { workspace, api } = await team({
    'backend.execute': ({ run }) =>
      run.reports
        ? { summary: run.reports.map(({ summary }) => summary).join() }
        : { outcome: 'delegated', delegate: [{ to: 'deployer', brief: run.issue.title }] },
    'deployer.brief': async ({ run, until }) => {
      await until('go');
      return { summary: `${run.briefs.length} at once, remembering ${run.memory.length}` };
    },
  });
  const first = await api.create('First', '');
  await sessionOf(api, 'deployer', (_, run) => run !== '');
  // All of them lease the whole repository, so they can only run because a waiting issue holds no lease.
  const others = await Promise.all([1, 2, 3, 4, 5].map((n) => api.create(`Other ${n}`, '')));
  expect((await sessionOf(api, 'deployer', (briefs) => briefs === 6)).turns).toBe(1);
  expect((await api.show(first)).waiting?.on).toEqual(['deployer']);
  expect((await workspace.run(['team', 'sessions'])).stdout).toContain(
    `backend waits in ${first}: First`,
  );

  workspace.signal('go');
  const done = await Promise.all([first, ...others].map((id) => api.until(id, 'done')));
  expect(done.map(({ change }) => change?.summary)).toEqual([
    '1 at once, remembering 0',
    ...others.map(() => '5 at once, remembering 2'),
  ]);
  for (const issue of done)
    expect(runsOf(issue)).toEqual(['execute backend delegated', 'execute backend done']);
  expect((await sessionOf(api, 'deployer', (briefs) => briefs === 0)).turns).toBe(2);

  const { members } = await workspace.json('usage');
  expect(
    Object.fromEntries(
      members.map(({ name, runs }: { name: string; runs: number }) => [name, runs]),
    ),
  ).toEqual({ backend: 12, deployer: 2 });
  expect((await workspace.run(['usage'])).stdout).toMatch(/Total +unknown/);
});

test("a brief carries the sender's work, and the issues that it leads to land before the sender wakes", async () => {
  const { workspace, repos, api } = await team(
    {
      'ceo.plan': () => ({
        plan: { title: 'Price', issues: [{ key: 'a', title: 'Serve the price', source: 'api' }] },
      }),
      'backend.execute': ({ run, write, read }) => {
        if (run.reports)
          return write('price.txt', `${read('price.txt')} and ${run.reports[0]!.outcome}`);
        write('price.txt', 'started');
        return { outcome: 'delegated', delegate: [{ to: 'Frontend', brief: 'Show it' }] };
      },
      'frontend.brief': ({ run, write }) => {
        write('thrown-away.txt', '');
        return {
          summary: 'I filed it.',
          issues: [
            {
              key: 'a',
              title: run.briefs[0]!.diff.includes('+started') ? 'Show the price' : 'Saw nothing',
              for: [run.briefs[0]!.id],
            },
          ],
        };
      },
      'frontend.execute': ({ write }) => write('page.txt', 'price'),
    },
    { approvers: ['owner'] },
  );
  const asked = await workspace.run(['ask', 'Add a price', '--wait', '--json']);
  expect(asked.exitCode, asked.stderr).toBe(3);
  const { chat } = JSON.parse(asked.stdout);
  const [parent, errand] = (await api.issues.listIssues({})).issues;
  expect(errand).toMatchObject({
    title: 'Show the price',
    source: 'web',
    assignee: 'frontend',
    reporter: 'member:frontend',
    parent: parent!.id,
    approvers: ['owner'],
  });

  await api.approve(errand!.id);
  await api.atGate(parent!.id);
  await api.approve(parent!.id);
  const [report, ...more] = await api.told(chat, MessageKind.REPORT);
  expect([report, more]).toEqual([expect.stringMatching(/Serve the price[^]*Show the price/), []]);
  expect(repos.api.read('price.txt')).toBe('started and done');
  expect(repos.web.git('ls-files')).toBe('README.md\npage.txt');
  expect(repos.web.git('log', '-1', '--format=%B')).toContain(`Parent: frontend@${chat}`);

  await expect
    .poll(() => workspace.json('diary'), { timeout: 30_000 })
    .toEqual([
      expect.objectContaining({ text: expect.stringContaining('- frontend (done): I filed it.') }),
    ]);
  expect(await workspace.json('diary', '--date', '2001-01-01')).toEqual([]);
});

test('one approved deploy serves every brief that asked for it, and no agent sees its secret', async () => {
  const asks: TeamScript[string] = ({ run }) =>
    run.reports
      ? { summary: run.reports[0]!.summary }
      : { outcome: 'delegated', delegate: [{ to: 'deployer', brief: 'Deploy' }] };
  const { workspace, repos, api } = await team(
    {
      'backend.execute': asks,
      'frontend.execute': asks,
      'deployer.brief': async ({ run, until }) => {
        await until('go');
        const all = [...run.briefs, ...run.held].map(({ id }) => id);
        if (run.reports)
          return {
            summary: `${run.reports[0]!.summary} Key: ${process.env.DEPLOY_KEY}`,
            diary: true,
            for: all,
          };
        return all.length < 2 ? { for: ['none yet'] } : { outcome: 'action', action: 'deploy' };
      },
    },
    {
      actions: {
        deploy: {
          source: 'api',
          command: 'echo "deployed $(git rev-parse HEAD) with $DEPLOY_KEY"',
          secrets: ['DEPLOY_KEY'],
          approvers: ['owner'],
        },
      },
    },
  );
  const issues = [
    await api.create('A', '', { source: 'api' }),
    await api.create('B', '', { source: 'web' }),
  ];
  await sessionOf(api, 'deployer', (briefs) => briefs === 2);
  workspace.signal('go');

  const [request] = await eventually(async () => {
    const inbox = await workspace.json('inbox');
    expect(inbox).toHaveLength(1);
    return inbox;
  });
  expect(request).toMatchObject({ action: 'deploy', waiting: { reason: 'approval' } });
  const tip = repos.api.commit({ 'later.txt': '' });
  expect((await workspace.run(['approve', request.id])).stdout).toContain('$ echo "deployed');

  const summaries = (await Promise.all(issues.map((id) => api.until(id, 'done')))).map(
    ({ change }) => change!.summary,
  );
  expect(summaries[0]).toMatch(new RegExp(`deployed ${tip} with \\S+ Key: undefined$`));
  expect(summaries[0]).not.toContain('the-deploy-key');
  expect(summaries[1]).toBe(summaries[0]);
  expect((await api.issues.listIssues({})).issues.filter(({ action }) => action)).toHaveLength(1);
  await expect
    .poll(
      async () =>
        (await workspace.json('diary')).map(({ author }: { author: string }) => author).sort(),
      { timeout: 30_000 },
    )
    .toEqual(['backend', 'deployer', 'frontend']);
});

test('refusals come back with their codes, and a sixth delegation needs help', async () => {
  const { api } = await team({
    'backend.execute': ({ run }) => ({
      outcome: 'delegated',
      summary: (run.refusals ?? []).map(({ code }) => code).join(),
      delegate: [
        { to: 'nobody', brief: '' },
        { to: 'backend', brief: '' },
      ],
    }),
  });
  const issue = await api.until(await api.create('Lost', ''), 'blocked needs_help');
  expect(issue.runs.map(({ summary }) => summary)).toEqual([
    '',
    ...Array(5).fill('unknown_member,cycle'),
  ]);
  expect(issue.runs.every(({ outcome }) => outcome === RunOutcome.DELEGATED)).toBe(true);
});

test('the orchestrator has a checkout only until it has handed out work in the chat', async () => {
  const { workspace, api } = await team({
    'ceo.plan': async ({ run, exists, call }) => {
      const seen = `source ${exists('README.md')}, maps ${(await call('source_maps', { about: 'test' })).includes('README.md')}`;
      if (run.request === 'Look' || run.reports) return { summary: seen };
      await call('delegate', { to: 'backend', brief: 'Look for me' });
      return { summary: seen };
    },
  });
  const { chat } = await workspace.json('ask', 'Look', '--wait');
  await workspace.json('ask', 'Delegate', '--chat', chat, '--wait');
  await workspace.json('ask', 'Look', '--chat', chat, '--wait');
  expect(await api.messages(chat, MessageKind.REPLY)).toEqual([
    'source true, maps true',
    'source false, maps true',
    'source false, maps true',
  ]);
});

test("an executor's tools run its check, and file issues: its own shares its outcome, another's is queued", async () => {
  const { repos, api } = await team({
    'backend.execute': async ({ write, call }) => {
      write('a.txt', 'BROKEN');
      const before = await call('run_check');
      write('a.txt', 'mended');
      await call('file_issue', { title: 'A part of this', assignee: 'backend' });
      await call('file_issue', { title: 'For the page', source: 'web' });
      await call('comment', {
        text: (await call('board')).includes('For the page') ? 'It is on the board.' : 'It is not.',
      });
      return { summary: `${before.split(':')[0]}. ${await call('run_check')}` };
    },
    'frontend.execute': ({ write }) => write('page.txt', ''),
  });
  const issue = await api.until(await api.create('Work', ''), 'done');
  expect(issue.change?.summary).toBe('The check fails. The check passes.');
  expect(issue.comments[0]).toMatchObject({
    author: 'member:backend',
    text: 'It is on the board.',
  });
  const [own, other] = await Promise.all(issue.children.map((id) => api.until(id, 'done')));
  expect([runsOf(own!), runsOf(other!)]).toEqual([[], ['execute frontend done']]);
  expect([
    repos.api.git('rev-list', '--count', 'main'),
    repos.web.git('rev-list', '--count', 'main'),
  ]).toEqual(['2', '2']);
});
