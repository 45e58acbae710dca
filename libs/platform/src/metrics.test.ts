import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Bus, ensureLogStream, LOG_STREAM, logSubject, openParked } from '@cadre/bus';
import { startNatsServer } from '@cadre/nats-server';
import { AckPolicy } from 'nats';
import { Registry } from 'prom-client';
import { expect, onTestFinished, test } from 'vitest';
import { gaugeWhenScraped } from './metrics.js';
import { reportBacklog } from './service-metrics.js';

const samples = async (registry: Registry) => (await registry.metrics()).match(/^\w.*/gm) ?? [];

test('what cannot be read in time is left out, and the rest is served', async () => {
  const registry = new Registry();
  const reads = {
    fails: () => Promise.reject(new Error('down')),
    hangs: () => new Promise<number>(() => undefined),
    works: async () => 0,
  };
  for (const [name, read] of Object.entries(reads))
    gaugeWhenScraped(registry, { name, help: name }, read);
  expect(await samples(registry)).toEqual(['works 0']);
});

test("a service's backlog is what the bus holds for it now", async () => {
  const dir = mkdtempSync(join(tmpdir(), 'cadre-backlog-'));
  const nats = await startNatsServer({ dir });
  const bus = await Bus.connect({ url: nats.url, token: nats.token, name: 'test', replicas: 1 });
  onTestFinished(async () => {
    await bus.close();
    await nats.stop();
    rmSync(dir, { recursive: true });
  });
  await ensureLogStream(bus);
  const consumer = { durable_name: 'router', ack_policy: AckPolicy.Explicit };
  await bus.manager.consumers.add(LOG_STREAM, consumer);
  const parked = await openParked(bus);
  const registry = new Registry();
  reportBacklog(registry, bus, 'router');
  expect(await samples(registry)).toEqual(['cadre_consumer_lag 0', 'cadre_commits_parked 0']);

  for (const id of ['handled', 'in-hand', 'waiting'])
    await bus.jetStream.publish(logSubject({ workspace: 'w', kind: 'issue', id }));
  const commits = await bus.jetStream.consumers.get(LOG_STREAM, 'router');
  await (await commits.next())!.ackAck();
  await commits.next();
  for (const key of ['router.1', 'router.2', 'planner.1']) await parked.put(key, 'commit');
  await parked.purge('router.1');
  await expect
    .poll(() => samples(registry), { timeout: 30_000 })
    .toEqual(['cadre_consumer_lag 2', 'cadre_commits_parked 1']);
});
