import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from '@bufbuild/protobuf';
import { BlobStore, Bus, ensureLogStream, LOG_STREAM } from '@cadre/bus';
import { BackupResponseSchema } from '@cadre/contracts';
import { issueAggregate } from '@cadre/domain';
import { JetStreamStore, sha256, type CommitStore } from '@cadre/event-log';
import { MemoryStore, NatsCluster, recordFacts, recordIssue } from '@cadre/testing';
import { ErrorCode, NatsError } from 'nats';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { writeBackup, type BackupSize } from './backup-file.js';
import { backupParts } from './backup.js';
import { restoreBackup } from './restore.js';

const folder = mkdtempSync(join(tmpdir(), 'cadre-test-'));
const file = join(folder, 'log.backup');
const original = new MemoryStore();
// A sample issue names the blob whose content is its id.
const ids = Array.from({ length: 40 }, (_, n) => `i-${n}`);
const large = randomBytes(2.5 * 1024 * 1024);
let servers: NatsCluster;
let bus: Bus;
let blobs: BlobStore;
let saved: BackupSize;

beforeAll(async () => {
  servers = await NatsCluster.start();
  bus = await Bus.connect({ url: servers.url, name: 'test', replicas: 1 });
  await ensureLogStream(bus);
  blobs = await BlobStore.open(bus);
  const log = original.writer();
  for (const id of ids) await recordIssue(log, { id, until: 'approval' });
  const change = { bundleBlob: sha256(large) };
  await recordFacts(log, issueAggregate, { id: 'i-0' }, [{ case: 'workKept', value: { change } }]);
  const hashes = await Promise.all([...ids, large].map((content) => blobs.put('w', content)));
  await blobs.erase('w', sha256('i-7'));

  async function* parts() {
    for await (const part of backupParts(original, blobs)) yield create(BackupResponseSchema, part);
  }
  saved = await writeBackup(file, parts());
  await Promise.all(hashes.map((hash) => blobs.erase('w', hash)));
});

beforeEach(async () => {
  vi.restoreAllMocks();
  await bus.manager.streams.delete(LOG_STREAM);
  await ensureLogStream(bus);
});

afterAll(async () => {
  await bus.close();
  await servers.stop();
  rmSync(folder, { recursive: true });
});

function restore(store: CommitStore = new JetStreamStore(bus)) {
  const log = Object.assign(new MemoryStore().writer(), { store });
  return restoreBackup(file, log, blobs, { cause: 'restore' });
}

async function contentOf(store: CommitStore = new JetStreamStore(bus)) {
  return (await store.read({}, 0)).map(({ position, bytes }) => [position, sha256(bytes)]);
}

/** The commit at this position is not sent, the first time. Those after it are. */
function loseOnce(position: number, error: Error) {
  const ask = bus.inbox.ask.bind(bus.inbox);
  let sent = 0;
  vi.spyOn(bus.inbox, 'ask').mockImplementation((subject, ...rest) =>
    subject.startsWith('cadre.log.') && ++sent === position
      ? Promise.reject(error)
      : ask(subject, ...rest),
  );
}

test('a backup holds each blob once, of any size, and none that was erased', async () => {
  expect(saved).toEqual({ commits: original.memory.commits.length, blobs: ids.length });
  await restore();
  expect(await Promise.all(ids.map((id) => blobs.text('w', sha256(id))))).toEqual(
    ids.with(7, '(erased)'),
  );
  expect(large.equals(await blobs.get('w', sha256(large)))).toBe(true);
  expect(await contentOf()).toEqual(await contentOf(original));
});

test('a restore that is cut short stores nothing out of turn, and carries on', async () => {
  loseOnce(130, new Error('cut short'));
  await expect(restore()).rejects.toThrow('cut short');
  await expect
    .poll(contentOf, { timeout: 30_000 })
    .toEqual((await contentOf(original)).slice(0, 129));
  await restore();
  expect(await contentOf()).toEqual(await contentOf(original));
});

test('a restore outlasts a timeout', async () => {
  loseOnce(130, NatsError.errorForCode(ErrorCode.Timeout));
  await restore();
  expect(await contentOf()).toEqual(await contentOf(original));
});

test('a log that holds another commit is refused, and left as it was', async () => {
  await new JetStreamStore(bus).append(original.memory.commits[6]!.commit, 0);
  await expect(restore()).rejects.toThrow('already holds other commits');
  expect(await contentOf()).toHaveLength(1);
});

test('any other store takes the commits one at a time', async () => {
  const store = new MemoryStore();
  await restore(store);
  expect(await contentOf(store)).toEqual(await contentOf(original));
});
