import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Bus, ensureLogStream, LOG_STREAM, logSubject } from '@cadre/bus';
import { JetStreamStore } from '@cadre/event-log';
import { Follower, openDatabase, rebuild } from '@cadre/read-model';
import {
  MemoryStore,
  NatsCluster,
  recordIssue,
  scopeOf,
  TestPostgres,
  testsPostgres,
} from '@cadre/testing';

const EVENTS = Number(process.env.EVENTS ?? 100_000);
const AT_ONCE = 64;
const ROUNDS = 3;

/** A rebuild of the read model, against reading the same stream and doing nothing. */
export async function run() {
  // Loading is not timed, so it need not wait for the disk.
  const nats = await NatsCluster.start({ fsync: false });
  const postgres = testsPostgres() ? await TestPostgres.start() : undefined;
  const dataDir = mkdtempSync(join(tmpdir(), 'cadre-bench-'));
  const bus = await Bus.connect({ url: nats.url, name: 'bench', replicas: 1 });
  try {
    await ensureLogStream(bus);
    const { events, commits } = await load(bus);
    console.log(`${events} events in ${commits} commits; medians of ${ROUNDS}`);
    const store = new JetStreamStore(bus);
    const databases = {
      SQLite: undefined,
      ...(postgres && { PostgreSQL: postgres.newDatabase() }),
    };
    for (const [name, databaseUrl] of Object.entries(databases)) {
      const database = await openDatabase({ dataDir, databaseUrl });
      const rebuildOnce = () => rebuild(database, store, new AbortController().signal);
      await Follower.open(database, store);
      await rebuildOnce();
      const reading = await medianSeconds(() => readStream(bus, commits));
      const rebuilding = await medianSeconds(rebuildOnce);
      await database.close();
      const rate = (seconds: number) => `${Math.round(events / seconds)} events/s`;
      console.log(
        `${name}: ${rate(rebuilding)}, 1/${(rebuilding / reading).toFixed(1)} of reading at ${rate(reading)}`,
      );
    }
  } finally {
    await bus.close();
    await Promise.all([nats.stop(), postgres?.stop()]);
    rmSync(dataDir, { recursive: true });
  }
}

async function load(bus: Bus) {
  let [events, commits] = [0, 0];
  for (let issues = 0; events < EVENTS;) {
    const part = new MemoryStore();
    const log = part.writer();
    await Promise.all(
      Array.from({ length: AT_ONCE }, () => recordIssue(log, { id: `i-${issues++}` })),
    );
    await Promise.all(
      part.memory.commits.map(({ commit, bytes }) => {
        events += commit.events.length;
        commits++;
        return bus.jetStream.publish(logSubject(scopeOf(commit)), bytes);
      }),
    );
  }
  return { events, commits };
}

async function readStream(bus: Bus, count: number) {
  const consumer = await bus.jetStream.consumers.get(LOG_STREAM);
  const messages = await consumer.consume({
    max_messages: 5_000,
    callback: ({ seq }) => void (seq === count && messages.stop()),
  });
  await messages.closed();
}

async function medianSeconds(work: () => Promise<unknown>) {
  const seconds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const started = performance.now();
    await work();
    seconds.push((performance.now() - started) / 1_000);
  }
  return seconds.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]!;
}
