import { NatsCluster } from '@cadre/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { BlobStore } from './blob-store.js';
import { Bus } from './bus.js';
import { ensureLogStream } from './log-stream.js';
import { openHeartbeats } from './presence.js';
import { ensureStream, openParked, replicateStreams, requireStreams } from './streams.js';

let nats: NatsCluster;

beforeAll(async () => {
  nats = await NatsCluster.start({ size: 3, fsync: false });
});

afterAll(() => nats.stop());

test('streams gain the copies that they lack, and never lose one', async () => {
  const connect = (replicas: number) => Bus.connect({ url: nats.url, name: 'test', replicas });
  const [one, three] = await Promise.all([connect(1), connect(3)]);
  const copies = async () => (await requireStreams(one)).map((stream) => stream.num_replicas);
  await ensureLogStream(one);
  await ensureStream(one, { name: 'CADRE_FORGE' });
  await Promise.all([openHeartbeats(one), openParked(one), BlobStore.open(one)]);
  await expect(copies()).rejects.toThrow('KV_cadre-snapshots is missing: run `cadre migrate`');

  await one.jetStream.views.kv('cadre-snapshots');
  await replicateStreams(three);
  await replicateStreams(one);
  await expect.poll(copies, { timeout: 60_000 }).toEqual([3, 3, 3, 3, 3, 3]);
  await Promise.all([one.close(), three.close()]);
});

test('a tls:// URL is refused by a server that has no TLS', async () => {
  const url = nats.url.replaceAll('nats://', 'tls://');
  await expect(Bus.connect({ url, name: 'test', replicas: 1 })).rejects.toThrow(/NATS_URL: tls/);
});
