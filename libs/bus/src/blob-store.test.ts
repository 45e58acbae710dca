import { hash as hashOf, randomBytes } from 'node:crypto';
import { NatsCluster } from '@cadre/testing';
import type { ObjectStore } from 'nats';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { BlobStore } from './blob-store.js';
import { Bus } from './bus.js';

const STREAM = 'OBJ_cadre-blobs';
let server: NatsCluster;
let bus: Bus;
let blobs: BlobStore;
/** The NATS client's own reader and writer. */
let objects: ObjectStore;

beforeAll(async () => {
  server = await NatsCluster.start();
  bus = await Bus.connect({ url: server.url, name: 'test', replicas: 1 });
  blobs = await BlobStore.open(bus);
  objects = await bus.jetStream.views.os('cadre-blobs');
});

afterAll(async () => {
  await bus.close();
  await server.stop();
});

const stateOfStream = async () => (await bus.manager.streams.info(STREAM)).state;

test('blobs come back whole, by hash, in their own workspace only', async () => {
  const data = randomBytes(3_000_000);
  const hash = await blobs.put('one', data);

  expect(data.equals(await blobs.get('one', hash))).toBe(true);
  await expect(blobs.get('two', hash)).rejects.toMatchObject({ code: 'not_found' });
  await expect(blobs.get('two', `../one/${hash}`)).rejects.toMatchObject({ code: 'not_found' });
  expect(await blobs.text('one', await blobs.put('one', ''))).toBe('');
});

test('the same content can be stored and read by many at once', async () => {
  const text = 'é'.repeat(100_000);
  const roundTrip = async () => (await blobs.text('one', await blobs.put('one', text))) === text;
  expect(await Promise.all(Array.from({ length: 10 }, roundTrip))).not.toContain(false);
});

test.each([1, 128 * 1024, 512 * 1024, 512 * 1024 + 1, 2_000_000])(
  'the NATS client and Cadre read what the other wrote, at %i bytes',
  async (size) => {
    const data = randomBytes(size);
    const hash = hashOf('sha256', data);
    // Names of three lengths, since a subject holds its name as padded base64.
    for (const workspace of ['a', 'ab', 'abc']) {
      await blobs.put(`${workspace}-ours`, data);
      expect(data.equals((await objects.getBlob(`${workspace}-ours/${hash}`))!)).toBe(true);
      await objects.putBlob({ name: `${workspace}-theirs/${hash}` }, data);
      expect(data.equals(await blobs.get(`${workspace}-theirs`, hash))).toBe(true);
    }
  },
);

test('erasing leaves no copy, however many stored it at once, and it can be stored again', async () => {
  const data = randomBytes(50_000);
  const before = await stateOfStream();
  const [hash = ''] = await Promise.all([1, 2, 3, 4].map(() => blobs.put('erased', data)));
  await blobs.erase('erased', hash);
  expect(await blobs.find('erased', hash)).toBeUndefined();
  expect((await stateOfStream()).bytes - before.bytes).toBeLessThan(1_000);

  await blobs.put('erased', data);
  expect(data.equals(await blobs.get('erased', hash))).toBe(true);
});

test('a blob that has lost a part is refused, not given short', async () => {
  const hash = await blobs.put('damaged', randomBytes(1_000_000));
  await bus.manager.streams.deleteMessage(STREAM, (await stateOfStream()).last_seq - 1);
  await expect(blobs.get('damaged', hash)).rejects.toThrow('is damaged');
});
