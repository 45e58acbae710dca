import { randomUUID } from 'node:crypto';
import type { Transport } from '@connectrpc/connect';
import { createGrpcTransport } from '@connectrpc/connect-node';
import { WorkspaceService } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import pRetry from 'p-retry';
import { isUnavailable, refusalOf } from './failure.js';
import type { Target } from './server-address.js';

export interface CallSettings {
  /** Asked for every call, since a restarted server may listen elsewhere. */
  target(): Promise<Target>;
  workspace: string;
  /** A fresh one for each command by default. */
  idempotencyKey?: string;
}

const CALL_TIMEOUT_MS = 60_000;
const { applyConfig, createToken } = WorkspaceService.method;

/** Authenticates calls, retries those that are safe to repeat, and turns errors into refusals. */
export function cadreTransport(settings: CallSettings): Transport {
  const { workspace } = settings;
  const transports = new Map<string, Transport>();

  async function route(): Promise<{ wire: Transport; address: string; header: Headers }> {
    const { address, token } = await settings.target();
    const wire = transports.get(address) ?? transportTo(address);
    transports.set(address, wire);
    return { wire, address, header: new Headers({ authorization: `Bearer ${token}` }) };
  }

  return {
    async unary(method, signal, _timeout, _header, input) {
      const { wire, address, header } = await route();
      const idempotencyKey = settings.idempotencyKey ?? randomUUID();
      const request = { ...input, workspace, idempotencyKey };
      // Applying a config clones its sources, which takes as long as it takes.
      const timeout = method.name === applyConfig.name ? undefined : CALL_TIMEOUT_MS;
      const attempt = (): ReturnType<
        typeof wire.unary<typeof method.input, typeof method.output>
      > =>
        wire.unary(method, signal, timeout, header, request).catch((error: unknown) => {
          throw refusalOf(error, address);
        });
      // A repeat would make a second token, and nobody would know of the first.
      const retries = method.name === createToken.name ? 0 : 4;
      return pRetry(attempt, {
        retries,
        minTimeout: 150,
        shouldRetry: ({ error }) => isUnavailable(error),
      });
    },

    async stream(method, signal, timeout, _header, input) {
      const { wire, address, header } = await route();
      const fail = (error: unknown): never => {
        throw refusalOf(error, address);
      };
      const requests = mapped(input, (request) => ({ ...request, workspace }), fail);
      const response = await wire.stream(method, signal, timeout, header, requests).catch(fail);
      return { ...response, message: mapped(response.message, (message) => message, fail) };
    },
  };
}

function transportTo(address: string): Transport {
  const baseUrl = address.includes('://') ? address : `http://${address}`;
  if (!URL.canParse(baseUrl) || !/^https?:/i.test(baseUrl)) {
    throw new Refusal('invalid', `CADRE_URL is ${address}, which is neither a URL nor HOST:PORT`);
  }
  return createGrpcTransport({ baseUrl });
}

async function* mapped<T>(
  items: AsyncIterable<T>,
  change: (item: T) => T,
  fail: (error: unknown) => never,
): AsyncIterable<T> {
  try {
    for await (const item of items) yield change(item);
  } catch (error) {
    fail(error);
  }
}
