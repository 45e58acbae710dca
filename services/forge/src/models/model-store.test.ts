import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Duplex, pipeline } from 'node:stream';
import { writeFiles } from '@cadre/testing';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import {
  TINY_CONFIG,
  type TinyFiles,
  tinyModel,
  tinyShardedModel,
} from '../conversion/tiny-model.test-support.js';
import { DEFAULT_MODELS } from './model-spec.js';
import { ModelStore } from './model-store.js';

const GGUF = Buffer.concat([Buffer.from('GGUF'), Buffer.alloc(400_000, 'weights')]);
const FILE = 'hf:acme/coder/q4.gguf';
const quiet = { onProgress() {} };

let root: string;
let store: ModelStore;
let server: Server;
let files: TinyFiles;
let gets: { name: string; from: number }[];
let sendBody: (response: ServerResponse, body: Buffer) => void;

/** As on the real hub, a file is described by a redirect to where it is stored. */
function answer(request: IncomingMessage, response: ServerResponse): unknown {
  const [, stored, name = ''] = /^\/(stored\/)?(.*)$/.exec(
    request.url!.replace('resolve/main/', ''),
  )!;
  if (name.startsWith('private/') && request.headers.authorization !== 'Bearer secret') {
    return response.writeHead(401).end();
  }
  if (!files[name]) return response.writeHead(404).end();
  const body = Buffer.from(files[name]);
  if (!stored) {
    const etag = `"${createHash('sha256').update(body).digest('hex')}"`;
    return response
      .writeHead(302, {
        location: `/stored/${name}`,
        'x-linked-size': body.length,
        'x-linked-etag': etag,
      })
      .end();
  }
  const from = Number(/\d+/.exec(request.headers.range ?? '0')![0]);
  gets.push({ name, from });
  return sendBody(
    response.writeHead(from > 0 ? 206 : 200, { 'content-length': body.length - from }),
    body.subarray(from),
  );
}

const publish = (repo: string, model: TinyFiles) =>
  Object.entries(model).forEach(([name, body]) => (files[`${repo}/${name}`] = body));
const whole: typeof sendBody = (response, body) => response.end(body);

async function interruptedPull() {
  const stop = new AbortController();
  sendBody = (response, body) => response.write(body.subarray(0, 300_000));
  const onProgress = ({ done }: { done: number }) =>
    done === 300_000 && stop.abort(new Error('enough'));
  await expect(store.pull(FILE, { onProgress, signal: stop.signal })).rejects.toThrow('enough');
  sendBody = whole;
}

beforeEach(async () => {
  [files, gets, sendBody] = [{ 'acme/coder/q4.gguf': GGUF }, [], whole];
  server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  vi.stubEnv('HF_TOKEN', '');
  root = mkdtempSync(join(tmpdir(), 'cadre-models-'));
  store = new ModelStore(join(root, 'cache'));
});

afterEach(() => {
  server.close().closeAllConnections();
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

test('a GGUF file is downloaded once, and then needs no hub', async () => {
  expect(await store.resolve(FILE)).toEqual({
    name: FILE,
    ready: false,
    downloadBytes: GGUF.length,
  });
  const onProgress = vi.fn();
  const { path } = await store.pull(FILE, { onProgress });
  expect(readFileSync(path).equals(GGUF)).toBe(true);
  expect(onProgress).toHaveBeenLastCalledWith({
    phase: 'download',
    done: GGUF.length,
    total: GGUF.length,
  });

  files = {};
  expect(await store.resolve(FILE)).toEqual({ name: FILE, ready: true, downloadBytes: 0 });
  expect(await store.list()).toEqual([{ name: FILE, path, bytes: GGUF.length }]);
});

test('an interrupted download is no model, and carries on where it stopped', async () => {
  await interruptedPull();
  expect(await store.list()).toEqual([]);
  const { downloadBytes } = await store.resolve(FILE);
  expect(downloadBytes).toBeLessThan(GGUF.length);

  expect(readFileSync((await store.pull(FILE, quiet)).path).equals(GGUF)).toBe(true);
  expect(gets.at(-1)!.from).toBe(GGUF.length - downloadBytes);
});

test('a file that changed on the hub is fetched from its start', async () => {
  await interruptedPull();
  const newer = (files['acme/coder/q4.gguf'] = Buffer.from(GGUF).fill('other', 4));
  expect(readFileSync((await store.pull(FILE, quiet)).path).equals(newer)).toBe(true);
  expect(gets.map(({ from }) => from)).toEqual([0, 0]);
});

test('a dropped connection is taken up again', async () => {
  sendBody = (response, body) => {
    sendBody = whole;
    response.write(body.subarray(0, 1000), () => response.destroy());
  };
  expect(readFileSync((await store.pull(FILE, quiet)).path).equals(GGUF)).toBe(true);
});

test('a damaged download is refused', async () => {
  sendBody = (response, body) => response.end(Buffer.from(body).fill(0, 9, 10));
  await expect(store.pull(FILE, quiet)).rejects.toThrow('arrived damaged');
  expect(await store.list()).toEqual([]);
});

test('two who pull a sharded model at once download and convert it once', async () => {
  publish('acme/tuned', tinyShardedModel());
  const pulls = [store, new ModelStore(store.dir)].map((each) => each.pull('hf:acme/tuned', quiet));
  const [first, second] = await Promise.all(pulls);
  expect(second).toEqual(first);
  expect(gets.filter(({ name }) => name.endsWith('.safetensors'))).toHaveLength(2);
  expect(await store.list()).toMatchObject([{ name: 'hf:acme/tuned' }]);
  expect(readdirSync(join(store.dir, 'acme'))).toEqual(['tuned.gguf', 'tuned.gguf.lock']);
});

test('a model of another layout is refused before its weights are fetched', async () => {
  publish('acme/other', {
    ...tinyModel(),
    'config.json': JSON.stringify({ ...TINY_CONFIG, model_type: 'gpt2' }),
  });
  await expect(store.pull('hf:acme/other', quiet)).rejects.toThrow('cannot convert');
  expect(gets.map(({ name }) => name)).toEqual(['acme/other/config.json']);
});

test('the default is one already downloaded, else the first that the hub serves', async () => {
  const [first, second] = DEFAULT_MODELS;
  await expect(store.resolve('')).rejects.toMatchObject({ code: 'not_found' });
  publish(second.slice('hf:'.length), tinyModel());
  expect(await store.pull('', quiet)).toMatchObject({ name: second });

  files[first.slice('hf:'.length)] = GGUF;
  expect(await store.resolve('')).toMatchObject({ name: second, ready: true });
  expect(await new ModelStore(join(root, 'empty')).resolve('')).toMatchObject({ name: first });
  await expect(store.pull('hf:acme/missing', quiet)).rejects.toThrow('acme/missing');
});

test('a private model takes HF_TOKEN', async () => {
  files['private/coder/q4.gguf'] = GGUF;
  await expect(store.pull('hf:private/coder/q4.gguf', quiet)).rejects.toThrow('HF_TOKEN');
  vi.stubEnv('HF_TOKEN', 'secret');
  await new ModelStore(store.dir).pull('hf:private/coder/q4.gguf', quiet);
  expect(await store.list()).toHaveLength(1);
});

test('a failing hub is a plain failure, not one to retry for ever', async () => {
  server
    .removeAllListeners('request')
    .on('request', (_, response) => response.writeHead(503).end());
  await expect(store.resolve(FILE)).rejects.toMatchObject({
    code: 'not_found',
    message: expect.stringContaining('503'),
  });
});

test('a folder is converted again only when it changes, and a GGUF file is used where it lies', async () => {
  const folder = join(root, 'tuned');
  writeFiles(folder, tinyModel());
  const { path } = await store.pull(folder, quiet);
  expect(await store.resolve(folder)).toMatchObject({ ready: true });
  expect(await store.pull(path, quiet)).toEqual({ name: path, path });

  writeFiles(folder, { 'config.json': JSON.stringify({ ...TINY_CONFIG, rope_theta: 5 }) });
  expect((await store.pull(folder, quiet)).path).not.toBe(path);
  await expect(store.resolve(join(folder, 'model.safetensors'))).rejects.toThrow('name its folder');
  await expect(store.resolve(join(root, 'absent'))).rejects.toThrow('there is no model at');
});

test.each([
  'hf:',
  'hf:acme',
  'hf:acme/coder/model.bin',
  'hf:../../coder',
  'hf:acme/coder/../../x.gguf',
])('%s is no name for a model', async (name) => {
  await expect(store.resolve(name)).rejects.toMatchObject({ code: 'invalid' });
});

test('downloads go through the proxy that the environment names, unless it exempts the hub', async () => {
  const { port } = server.address() as AddressInfo;
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', (request: IncomingMessage, socket: Duplex) => {
    tunnels.push(request.url!);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => undefined);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  // A hub with TLS would be reached the same way, through https_proxy.
  vi.stubEnv('http_proxy', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);

  vi.stubEnv('no_proxy', '127.0.0.1');
  await new ModelStore(join(root, 'direct')).pull(FILE, quiet);
  expect(tunnels).toEqual([]);

  vi.stubEnv('no_proxy', '');
  const { path } = await new ModelStore(join(root, 'proxied')).pull(FILE, quiet);
  expect(readFileSync(path).equals(GGUF)).toBe(true);
  expect(new Set(tunnels)).toEqual(new Set([`127.0.0.1:${port}`]));
  proxy.close();
});
