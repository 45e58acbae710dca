import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MessageKind } from '@cadre/contracts';
import { startNatsServer } from '@cadre/nats-server';
import { openStorage, settingsFromEnv } from '@cadre/platform';
import { recordIssue, startEventStore, TestPostgres, testsPostgres } from '@cadre/testing';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { TestClient } from '../support/client.js';
import { ADMIN_TOKEN, serve } from '../support/processes.js';
import { plans, writes } from '../support/scripts.js';
import { PATIENTLY, TestWorkspace } from '../support/workspace.js';

let postgres: TestPostgres | undefined;

beforeAll(async () => {
  if (testsPostgres()) postgres = await TestPostgres.start();
});
afterAll(() => postgres?.stop());

test('on EventStoreDB an epic lands and reports once, and outlives the loss of NATS', async () => {
  const eventStore = await startEventStore();
  const workspace = new TestWorkspace();
  onTestFinished(() => {
    eventStore.stop();
    workspace.remove();
  });
  Object.assign(workspace.env, {
    CADRE_EVENTSTORE_URL: eventStore.url,
    CADRE_DATABASE_URL: postgres?.newDatabase() ?? '',
  });
  const repo = workspace.repository('app');
  workspace.configure({ approvers: ['owner'], sources: { app: { repo: repo.path } } });
  let server = await workspace.up();
  onTestFinished(async () => void (await server.stop()));
  let appends = 0;
  eventStore.afterAppend = () => ++appends % 5 === 0;

  const { chat, epic, children } = await server.api.plan(
    plans(
      { key: 'a', title: 'First', source: 'app', body: writes({ 'a.txt': 'done\n' }) },
      {
        key: 'b',
        title: 'Second',
        source: 'app',
        body: writes({ 'b.txt': 'done\n' }),
        blocked_by: ['a'],
      },
    ),
  );
  for (const id of children) {
    await server.api.atGate(id);
    await eventStore.moveLeader();
    await server.api.approve(id);
  }
  await server.api.until(epic, 'done');
  await server.api.told(chat, MessageKind.REPORT);
  const state = async () => ({
    issues: await workspace.json('issue', 'list'),
    chat: await workspace.json('chat', 'show', chat),
    commits: repo.git('log', '--format=%s').split('\n').slice(0, -1),
  });
  const before = await state();
  expect(before.commits).toEqual(['Second', 'First']);
  expect(eventStore.log.stream(`cadre-test.issue.${children[0]}`).length).toBeGreaterThan(5);
  await server.stop();

  const forgetful = await workspace.run(['up', '--port', '0', '--grpc-port', '0'], {
    CADRE_EVENTSTORE_URL: '',
  });
  expect(forgetful.stderr).toMatch(/^.*the log is in EventStoreDB.*set CADRE_EVENTSTORE_URL$/);

  rmSync(join(workspace.dir, '.cadre/nats'), { recursive: true });
  server = await workspace.up();
  await workspace.json('audit', 'rebuild');
  const landed = await workspace.run(['audit', 'commit', repo.head().slice(0, 8)]);
  expect(landed.stdout, landed.stderr).toContain(children[1]);
  expect(await state()).toEqual(before);
  // By the time that a new issue has come this far, the old commits were delivered again.
  await server.api.atGate(await server.api.create('Third', writes({ 'c.txt': 'done\n' })));
  expect((await state()).chat).toEqual(before.chat);
  expect(await server.api.messages(chat, MessageKind.REPORT)).toHaveLength(1);
  expect(readFileSync(join(workspace.dir, '.cadre/cadre.log'), 'utf8')).not.toContain(
    '"level":"error"',
  );
});

test.runIf(testsPostgres())(
  'three projectors share an empty database, and outlive a killed and a frozen writer',
  async () => {
    const workspace = new TestWorkspace();
    const nats = await startNatsServer({ dir: join(workspace.root, 'nats') });
    const database = postgres!.newDatabase();
    const names = ['projector', 'projector', 'projector', 'gateway', 'gateway', 'router'] as const;
    const services = await Promise.all(
      names.map((name, at) =>
        serve(name, join(workspace.root, `${name}-${at}`), nats, { CADRE_DATABASE_URL: database }),
      ),
    );
    onTestFinished(async () => {
      await Promise.all(services.map((service) => service.stop('SIGKILL')));
      await nats.stop();
      workspace.remove();
    });
    const migrations = postgres!.sql(database, 'select name from mikro_orm_migrations').split('\n');
    expect(migrations).toEqual([...new Set(['0001-create-tables', ...migrations])]);

    const [one, other] = [3, 4].map(
      (at) => new TestClient(services[at]!.grpc, ADMIN_TOKEN, 'test'),
    ) as [TestClient, TestClient];
    Object.assign(workspace.env, { CADRE_URL: services[3]!.grpc, CADRE_TOKEN: ADMIN_TOKEN });
    workspace.configure({ sources: { app: { repo: workspace.repository('app').path } } });
    await workspace.json('apply');
    const filed: string[] = [];
    const file = async () => filed.push(await one.create('A task', 'Do it.', { backlog: true }));
    // Each list is asked of whichever replica NATS picks.
    const fileAndList = async () => {
      for (let count = 0; count < 6; count++) {
        await file();
        expect((await other.issues.listIssues({})).issues.map(({ id }) => id)).toEqual(filed);
      }
    };
    let projectors = services.slice(0, 3);
    const takeWriter = async () => {
      for (;;) {
        await fileAndList();
        const metrics = await Promise.all(
          projectors.map(async ({ url }) => (await fetch(`${url}/metrics`)).text()),
        );
        const [writer, ...more] = projectors.filter((_, at) =>
          /^cadre_read_model_writer.* 1$/m.test(metrics[at]!),
        );
        if (!writer || more.length > 0) continue;
        projectors = projectors.filter((each) => each !== writer);
        return writer;
      }
    };

    const watching = new AbortController();
    const events = other.log
      .watchEvents({ workspace: 'test' }, { signal: watching.signal })
      [Symbol.asyncIterator]();
    await events.next();
    await file();
    while ((await events.next()).value.commit.aggregateId !== filed[0]);
    watching.abort();

    const rebuilt = workspace.json('audit', 'rebuild');
    await fileAndList();
    await rebuilt;
    await (await takeWriter()).stop('SIGKILL');

    const frozen = await takeWriter();
    void frozen.stop('SIGSTOP');
    // Straight into the log, since a request could go to the frozen replica.
    const storage = await openStorage(
      'test',
      settingsFromEnv({ CADRE_NATS_URL: nats.url, CADRE_NATS_TOKEN: nats.token }),
    );
    await recordIssue(storage.log, { id: 'meanwhile', workspace: 'test', until: 'filed' });
    await storage.bus.close();
    filed.push('meanwhile');
    const count = () => Number(postgres!.sql(database, 'select count(*) from issue'));
    await expect.poll(count, PATIENTLY).toBe(filed.length);
    void frozen.stop('SIGCONT');
    await fileAndList();
    expect(services.flatMap(({ logs }) => logs).filter(({ level }) => level === 'error')).toEqual(
      [],
    );
  },
);
