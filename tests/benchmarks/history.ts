import { join } from 'node:path';
import { Bus, LOG_STREAM, logSubject } from '@cadre/bus';
import { findNatsServer } from '@cadre/nats-server';
import { MemoryStore, recordIssue, scopeOf } from '@cadre/testing';
import { execa } from 'execa';
import type { TestWorkspace } from '../support/workspace.js';
import { medianMs } from './load.js';

const AT_ONCE = 100;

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

async function readUpTo(bus: Bus, last: number) {
  const consumer = await bus.jetStream.consumers.get(LOG_STREAM);
  const messages = await consumer.consume({
    max_messages: 5_000,
    callback: ({ seq }) => void (seq === last && messages.stop()),
  });
  await messages.closed();
}
