import { randomBytes, type X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';
import { LOG_STREAM } from '@cadre/bus';
import { IssueService, LogService, type WatchEventsResponse } from '@cadre/contracts';
import { messageAggregate } from '@cadre/domain';
import { startNatsServer, type NatsServer } from '@cadre/nats-server';
import { openStorage, settingsFromEnv, type Storage } from '@cadre/platform';
import { recordFacts, recordIssue } from '@cadre/testing';
import { ConnectError, createClient } from '@connectrpc/connect';
import { Agent, fetch } from 'undici';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createAuthority } from '../support/authority.js';
import { ADMIN_TOKEN, serve, type Served } from '../support/processes.js';
import { PATIENTLY, TestWorkspace } from '../support/workspace.js';
import { outcomeOf, transportTo } from './calls.js';

// The gateway alone, with TLS and tight limits. The tests write the log, and stand for the other services.
const STREAMS = 20;
const folder = new TestWorkspace();
const authority = createAuthority(folder.root);
const tls = authority.issue('first').variables;
const dispatcher = new Agent({ connect: { ca: authority.pem } });
let nats: NatsServer;
let storage: Storage;
let gateway: Served;

beforeAll(async () => {
  mkdirSync(folder.dir);
  nats = await startNatsServer({ dir: join(folder.root, 'nats') });
  const bus = { CADRE_NATS_URL: nats.url, CADRE_NATS_TOKEN: nats.token };
  storage = await openStorage('test', settingsFromEnv(bus));
  gateway = await serve('gateway', join(folder.root, 'gateway'), nats, {
    ...tls,
    CADRE_API_RATE: '4',
    CADRE_API_FAILURE_RATE: '1',
    CADRE_API_STREAMS: String(STREAMS),
  });
  await recordIssue(storage.log, { id: 'i-1' });
});

afterAll(async () => {
  await gateway.stop();
  await storage[Symbol.asyncDispose]();
  await nats.stop();
  folder.remove();
  expect(gateway.logs.filter(({ level }) => level === 'error')).toEqual([]);
});

const transport = (token = ADMIN_TOKEN) => transportTo(gateway.grpc, token, authority.pem);

function post(method: string, body: object, headers = {}) {
  return fetch(`${gateway.url}/cadre.v1.${method}`, {
    method: 'POST',
    dispatcher,
    headers: {
      authorization: `Bearer ${ADMIN_TOKEN}`,
      'content-type': 'application/json',
      ...headers,
    },
    body: JSON.stringify(body),
  });
}

/** A watch on a connection of its own, once its first response is there. */
async function watch(workspace: string, after?: bigint) {
  const hangUp = new AbortController();
  onTestFinished(() => hangUp.abort());
  const stream = createClient(LogService, transport()).watchEvents({ workspace, after }, hangUp);
  const responses = stream[Symbol.asyncIterator]();
  await responses.next();
  const take = async (count: number) => {
    const taken: WatchEventsResponse[] = [];
    while (taken.length < count) taken.push((await responses.next()).value);
    return taken;
  };
  return { take, close: () => hangUp.abort() };
}

/** Posts messages one after another, and gives their ids. */
async function write(workspace: string, count: number, bytes = 10) {
  const ids = Array.from({ length: count }, (_, at) => `m${at}`);
  for (const id of ids) {
    const value = { text: randomBytes(bytes / 2).toString('hex') };
    await recordFacts(storage.log, messageAggregate, { workspace, id }, [
      { case: 'messagePosted', value },
    ]);
  }
  return ids;
}

function overhear(subject: string) {
  const heard: string[] = [];
  const subscription = storage.bus.connection.subscribe(subject, {
    callback: (_, message) => void heard.push(message.string()),
  });
  onTestFinished(() => subscription.unsubscribe());
  return storage.bus.connection.flush().then(() => heard);
}

const idsOf = (responses: WatchEventsResponse[]) =>
  responses.map(({ commit }) => commit?.aggregateId);

describe('WatchEvents', () => {
  test('resumes with no gap or repeat while its own and another workspace are written', async () => {
    const writing = Promise.all([write('resumed', 120), write('beside', 120)]);
    const seen: WatchEventsResponse[] = [];
    for (let count = 1; count <= 15; count++) {
      const { take, close } = await watch('resumed', seen.at(-1)?.position ?? 0n);
      seen.push(...(await take(count)));
      close();
    }
    expect(idsOf(seen)).toEqual((await writing)[0]);
  });

  test('reads no further than a stalled reader can take, and then gives it everything', async () => {
    const reads = await overhear(`$JS.API.DIRECT.GET.${LOG_STREAM}`);
    const ids = await write('slow', 128, 256_000);
    const stalled = await watch('slow', 0n);
    const all = await (await watch('slow', 0n)).take(ids.length);

    // Each batch of the second half has been read once: for the reader that did not stall.
    const secondHalf = reads
      .map((request) => JSON.parse(request))
      .filter(({ seq }) => seq > all[60]!.position && seq <= all.at(-1)!.position)
      .map(({ seq }) => seq);
    expect(secondHalf).not.toEqual([]);
    expect(secondHalf).toEqual([...new Set(secondHalf)]);
    expect(idsOf(await stalled.take(ids.length))).toEqual(ids);
  });

  test('makes no consumer, and takes a limited number of watchers, whose places come free', async () => {
    const fill = () => Promise.all(Array.from({ length: STREAMS }, () => watch('tabs')));
    const consumers = async () =>
      (await storage.bus.manager.streams.info(LOG_STREAM)).state.consumer_count;
    const before = await consumers();
    const tabs = await fill();
    expect(await consumers()).toBe(before);
    expect(await outcomeOf(watch('tabs'))).toBe('ResourceExhausted rate_limited');

    // They leave while the gateway waits to write to them.
    await write('tabs', 3, 256_000);
    for (const tab of tabs) expect(idsOf(await tab.take(1))).toEqual(['m0']);
    for (const tab of tabs) tab.close();
    for (let place = 0; place < STREAMS; place++)
      await expect.poll(() => outcomeOf(watch('tabs')), PATIENTLY).toBe('OK');
  });
});

describe('a deadline', () => {
  const filing = { workspace: 'w', draft: { title: 'Late' } };
  const late = async () => {
    const response = await post('IssueService/CreateIssue', filing, {
      'connect-timeout-ms': '200',
    });
    expect(await response.json()).toMatchObject({ code: 'deadline_exceeded' });
  };

  test('ends the wait for a service that does not answer', async () => {
    await overhear('cadre.call.RouterService.*');
    await late();
  });

  test('keeps a command from a service that starts after it', async () => {
    await late();
    const commands = await overhear('cadre.call.RouterService.*');
    await sleep(1_500);
    expect(commands).toEqual([]);
  });
});

describe('TLS', () => {
  const addresses = () => [gateway.grpc, gateway.url.replace('https://', '')];
  const show = (address: string, env = {}) =>
    folder.run(['issue', 'show', 'i-1', '--workspace', 'w'], {
      CADRE_URL: address,
      CADRE_TOKEN: ADMIN_TOKEN,
      ...env,
    });

  async function nameAt(address: string) {
    const port = Number(address.split(':')[1]);
    const socket = connect({
      host: '127.0.0.1',
      port,
      ca: authority.pem,
      ALPNProtocols: ['h2', 'http/1.1'],
    });
    await once(socket, 'secureConnect');
    const { subject } = socket.getPeerX509Certificate() as X509Certificate;
    socket.destroy();
    return subject;
  }

  test('the CLI speaks it on both ports, once it is told of the authority', async () => {
    for (const address of addresses()) {
      const { stdout, stderr } = await show(`https://${address}`, {
        NODE_EXTRA_CA_CERTS: authority.file,
      });
      expect(stdout, stderr).toContain('Work on i-1');
      expect((await show(`https://${address}`)).stderr).toContain('NODE_EXTRA_CA_CERTS');
    }
    expect((await show(gateway.grpc)).stderr).toContain('https://');
  });

  test('a renewed pair is used once both of its files are there, and open streams carry on', async () => {
    const open = await watch('renewed');
    const second = authority.issue('second').variables;
    const names = () => Promise.all(addresses().map(nameAt));

    copyFileSync(second.CADRE_TLS_CERT_FILE, tls.CADRE_TLS_CERT_FILE);
    await expect
      .poll(() => gateway.logs.map(({ msg }) => msg), PATIENTLY)
      .toContain('the old certificate stays in use');
    expect(await names()).toEqual(['CN=first', 'CN=first']);
    copyFileSync(second.CADRE_TLS_KEY_FILE, tls.CADRE_TLS_KEY_FILE);
    await expect.poll(names, PATIENTLY).toEqual(['CN=second', 'CN=second']);
    expect(await write('renewed', 1)).toEqual(idsOf(await open.take(1)));
  });

  test('a gateway does not start in the clear for want of a file', async () => {
    const start = serve('gateway', join(folder.root, 'other'), nats, {
      ...tls,
      CADRE_TLS_KEY_FILE: '',
    });
    await expect(start).rejects.toThrow('TLS takes both');
  });
});

test('metrics are not served through a proxy', async () => {
  const statusWith = async (headers: Record<string, string>) =>
    (await fetch(`${gateway.url}/metrics`, { dispatcher, headers })).status;
  expect(await statusWith({})).toBe(200);
  expect(await statusWith({ 'x-forwarded-for': '192.0.2.1' })).toBe(404);
});

describe('limits', () => {
  test('a request past 6 MiB is refused', async () => {
    const draft = { title: 'Large', body: 'x'.repeat(7 * 1024 * 1024) };
    const filing = createClient(IssueService, transport()).createIssue({ workspace: 'w', draft });
    expect(await outcomeOf(filing)).toBe('ResourceExhausted');
  });

  test('a caller past its rate is told when to come back, and holds up nobody else', async () => {
    const issues = createClient(IssueService, transport());
    const ask = (workspace: string) =>
      issues.getIssue({ workspace, id: 'i-0' }).then(() => expect.unreachable(), ConnectError.from);
    const answers = await Promise.all(Array.from({ length: 300 }, () => ask('hasty')));
    const { metadata } = answers.find((answer) =>
      String(answer).includes('CADRE_API_RATE'),
    ) as ConnectError;

    expect([metadata.get('cadre-reason'), metadata.get('retry-after')]).toEqual([
      'rate_limited',
      '1',
    ]);
    expect(await outcomeOf(issues.getIssue({ workspace: 'w', id: 'i-1' }))).toBe('OK');
    await sleep(Number(metadata.get('retry-after')) * 1_000);
    expect((await ask('hasty')).metadata.get('cadre-reason')).toBe('not_found');
  });

  test('calls that fail to authenticate are limited, and a known token is not', async () => {
    const ask = (token: string) => createClient(IssueService, transport(token));
    const [known, wrong] = [ask(ADMIN_TOKEN), ask('cadre.w.t-1.wrong')].map(
      (issues) => () => outcomeOf(issues.getIssue({ workspace: 'w', id: 'i-1' })),
    );
    expect([await known!(), await wrong!()]).toEqual(['OK', 'Unauthenticated unauthenticated']);
    await expect.poll(wrong!, { ...PATIENTLY, interval: 1 }).toBe('ResourceExhausted rate_limited');
    expect(await known!()).toBe('OK');
  });
});
