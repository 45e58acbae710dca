import { createPrivateKey, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkpointFact, entryOf, readThrough } from '@cadre/audit';
import { Bus, LOG_STREAM, logSubject } from '@cadre/bus';
import { MessageKind, PlanStage } from '@cadre/contracts';
import {
  chatAggregate,
  messageAggregate,
  planAggregate,
  trailAggregate,
  trailRef,
} from '@cadre/domain';
import { EventLog, JetStreamStore } from '@cadre/event-log';
import { findNatsServer } from '@cadre/nats-server';
import { MemoryStore, recordFacts, recordIssue, scopeOf } from '@cadre/testing';
import { execa } from 'execa';
import type { TestWorkspace } from '../../support/workspace.js';
import { medianMs } from '../load.js';

export const ISSUES_A_REQUEST = 10;
/** Enough for every round that accepts or refuses one. */
const WAITING_PLANS = 70;
/** So 100,000 issues take about a year, up to now. */
const MS_AN_ISSUE = 5 * 60_000;
const AT_ONCE = 100;
const ISSUES_A_CHECKPOINT = 1_000;

/**
 * Gives a stopped workspace a past of landed issues and answered requests, as if its services had
 * handled them, and times reading that log and doing nothing.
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
    let time = Date.now() - issues * MS_AN_ISSUE;
    let [events, last] = [0, 0];
    for (let first = 0; first < issues; first += AT_ONCE) {
      const part = new MemoryStore();
      const log = Object.assign(part.writer(), { now: () => time });
      for (let n = first; n < first + AT_ONCE; n++) {
        time += MS_AN_ISSUE;
        await recordIssue(log, { workspace: 'test', id: `i-${n}` });
        if (n % ISSUES_A_REQUEST === 0) await recordAnswer(log, n / ISSUES_A_REQUEST);
      }
      if (first + AT_ONCE >= issues) await recordWaitingPlans(log);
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

/** A request in a chat of its own, with its entry in the diary. */
async function recordAnswer(log: EventLog, n: number) {
  const ref = (prefix: string) => ({ workspace: 'test', id: `${prefix}-${n}` });
  const answer = { author: 'member:ceo', text: 'Prices are rounded to the cent.' };
  await recordFacts(log, chatAggregate, ref('c'), [{ case: 'chatOpened', value: {} }]);
  await recordFacts(log, planAggregate, ref('e'), [
    {
      case: 'requestMade',
      value: { chat: `c-${n}`, text: 'How are prices rounded?', requester: 'ann' },
    },
    { case: 'requestClosed', value: { ...answer, stage: PlanStage.ANSWERED } },
  ]);
  await recordFacts(log, messageAggregate, ref('entry'), [
    { case: 'messagePosted', value: { ...answer, kind: MessageKind.DIARY } },
  ]);
}

async function recordWaitingPlans(log: EventLog) {
  for (let n = 0; n < WAITING_PLANS; n++) {
    const draft = { key: 'a', title: 'Round prices', source: 'app', writePaths: [`plan-${n}/`] };
    await recordFacts(log, planAggregate, { workspace: 'test', id: `e-waiting-${n}` }, [
      { case: 'requestMade', value: { chat: `c-${n}`, text: draft.title, requester: 'ann' } },
      { case: 'planProposed', value: { title: draft.title, issues: [draft], orchestrator: 'ceo' } },
    ]);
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
      entries.push(...batch.map(entryOf));
    const fact = checkpointFact('test', last, entries, key);
    await log.ensure(trailAggregate, trailRef('test'), { cause: 'notary' }, () => [fact]);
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
