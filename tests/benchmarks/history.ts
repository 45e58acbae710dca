import { createPrivateKey, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { markOf, readThrough, signCheckpoint } from '@cadre/audit';
import { Bus, LOG_STREAM, logSubject } from '@cadre/bus';
import { trailAggregate, trailRef } from '@cadre/domain';
import { EventLog, JetStreamStore, sha256 } from '@cadre/event-log';
import { findNatsServer } from '@cadre/nats-server';
import { MemoryStore, recordIssue, scopeOf } from '@cadre/testing';
import { execa } from 'execa';
import type { TestWorkspace } from '../support/workspace.js';
import { medianMs } from './load.js';

const AT_ONCE = 100;
const ISSUES_A_CHECKPOINT = 1_000;

/**
 * Gives a stopped workspace a past of landed issues, as if its services had handled them, and
 * times reading that log and doing nothing.
 */
export async function addHistory(workspace: TestWorkspace, issues: number) {
  // Loading is not timed, so this server need not wait for the disk.
  const flags = ['--js', '--store_dir', '.', '--addr', '127.0.0.1', '--port', '-1'];
  const nats = execa(await findNatsServer(), flags, {
    cwd: join(workspace.dir, '.cadre/nats'),
    reject: false,
  });
  const url = await new Promise<string>((resolve) =>
    nats.stderr.on('data', (text) => {
      const address = /client connections on (\S+)/.exec(String(text))?.[1];
      if (address) resolve(address);
    }),
  );
  const bus = await Bus.connect({ url, name: 'bench', replicas: 1 });
  try {
    const sign = signer(
      bus,
      createPrivateKey(readFileSync(join(workspace.dir, '.cadre/audit-key.pem'))),
    );
    let [events, last] = [0, 0];
    for (let first = 0; first < issues; first += AT_ONCE) {
      const part = new MemoryStore();
      const log = part.writer();
      for (let n = first; n < first + AT_ONCE; n++)
        await recordIssue(log, { workspace: 'test', id: `i-${n}` });
      const stored = part.memory.commits.map(async ({ commit, bytes }) => {
        events += commit.events.length;
        return (await bus.jetStream.publish(logSubject(scopeOf(commit)), bytes)).seq;
      });
      last = Math.max(...(await Promise.all(stored)));
      if ((first + AT_ONCE) % ISSUES_A_CHECKPOINT === 0) last = await sign(last);
    }
    for await (const { name } of bus.manager.consumers.list(LOG_STREAM)) {
      const skip = JSON.stringify({ seq: last + 1 });
      const reply = await bus.connection.request(
        `$JS.API.CONSUMER.RESET.${LOG_STREAM}.${name}`,
        skip,
      );
      if ('error' in reply.json<object>()) throw new Error(reply.string());
    }
    return { events, readMs: await medianMs(3, () => readUpTo(bus, last)) };
  } finally {
    await bus.close();
    nats.kill();
    await nats;
  }
}

/** Signs a checkpoint over what is new, as the projector does while a log grows, and gives its position. */
function signer(bus: Bus, key: KeyObject) {
  const store = new JetStreamStore(bus);
  const snapshots = { get: async () => undefined, put: async () => undefined };
  const log = new EventLog({ store, snapshots, service: 'projector', now: Date.now });
  return async (upTo: number) => {
    const { last } = (await log.find(trailAggregate, trailRef('test'))) ?? {};
    const entries = [];
    for await (const batch of readThrough(store, {}, last?.position ?? 0, upTo))
      entries.push(...batch.map(({ position, bytes }) => ({ position, hash: sha256(bytes) })));
    const value = {
      checkpoint: signCheckpoint('test', last, entries, key),
      marks: entries.map(markOf).join(''),
    };
    await log.ensure(trailAggregate, trailRef('test'), { cause: 'notary' }, () => [
      { case: 'checkpointSigned', value },
    ]);
    return upTo + 1;
  };
}

async function readUpTo(bus: Bus, last: number) {
  const consumer = await bus.jetStream.consumers.get(LOG_STREAM);
  const messages = await consumer.consume({
    max_messages: 5_000,
    callback: ({ seq }) => void (seq === last && messages.stop()),
  });
  await messages.closed();
}
