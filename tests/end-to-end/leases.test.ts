import { join } from 'node:path';
import { cancel, issueAggregate, repositoryAggregate } from '@cadre/domain';
import { repositoryRef } from '@cadre/event-log';
import { startNatsServer } from '@cadre/nats-server';
import { openStorage, settingsFromEnv } from '@cadre/platform';
import { expect, onTestFinished, test } from 'vitest';
import { TestClient } from '../support/client.js';
import { ADMIN_TOKEN, serve } from '../support/processes.js';
import { TestWorkspace } from '../support/workspace.js';

test('a lease that outlived its issue, with no message to say so, is freed for the next one', async () => {
  const workspace = new TestWorkspace();
  onTestFinished(() => workspace.remove());
  const nats = await startNatsServer({ dir: join(workspace.root, 'nats') });
  onTestFinished(() => nats.stop());
  const names = ['gateway', 'projector', 'router'] as const;
  const services = await Promise.all(
    names.map((name) => serve(name, join(workspace.root, name), nats)),
  );
  onTestFinished(async () => void (await Promise.all(services.map((service) => service.stop()))));
  Object.assign(workspace.env, { CADRE_URL: services[0]!.grpc, CADRE_TOKEN: ADMIN_TOKEN });
  workspace.configure({ sources: { app: { repo: workspace.repository('app').path } } });
  await workspace.json('apply');
  const api = new TestClient(services[0]!.grpc, ADMIN_TOKEN, 'test');
  const first = await api.create('First', '');
  await api.until(first, 'todo capacity');

  await using storage = await openStorage(
    'test',
    settingsFromEnv({ CADRE_NATS_URL: nats.url, CADRE_NATS_TOKEN: nats.token }),
  );
  const silent = { ...issueAggregate, listeners: () => [] };
  const { repository } = await storage.log.change(
    silent,
    { workspace: 'test', id: first },
    { cause: 'test' },
    (issue) => cancel(issue, 'user:owner', ''),
  );

  const next = await api.create('Next', '');
  await api.until(next, 'todo capacity');
  const { held } = await storage.log.load(repositoryAggregate, repositoryRef(repository));
  expect(held.map(({ issue }) => issue)).toEqual([next]);
});
