import type { DescMethod, DescMethodStreaming, DescMethodUnary } from '@bufbuild/protobuf';
import type { Transport } from '@connectrpc/connect';
import { createAsyncIterable } from '@connectrpc/connect/protocol';
import { createGrpcTransport } from '@connectrpc/connect-node';
import type { Server } from '../../support/workspace.js';

const TIMEOUT_MS = 60_000;
const transports = new WeakMap<Server, Transport>();

/** Calls any method as the operator, and waits for its reply or for its stream's first message. */
export async function send(server: Server, method: DescMethod, fields: object) {
  const wire = transports.get(server) ?? createGrpcTransport({ baseUrl: `http://${server.grpc}` });
  transports.set(server, wire);
  const request = { workspace: server.api.workspace, ...fields };
  const done = new AbortController();
  const how = [done.signal, TIMEOUT_MS, { authorization: `Bearer ${server.token}` }] as const;
  if (method.methodKind === 'unary') {
    await wire.unary(method as DescMethodUnary, ...how, request);
    return;
  }
  const requests = createAsyncIterable([request]);
  const { message } = await wire.stream(method as DescMethodStreaming, ...how, requests);
  const first = await message[Symbol.asyncIterator]().next();
  done.abort();
  if (first.done) throw new Error('the stream was empty');
}
