import { randomUUID, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Transport } from '@connectrpc/connect';
import { createGrpcTransport, createGrpcWebTransport } from '@connectrpc/connect-node';
import { AuditService, WorkspaceService } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import pRetry from 'p-retry';
import { distrustOf, isUnavailable, refusalOf, TooManyCalls } from './failure.js';
import type { Target } from './server-address.js';

export interface CallSettings {
  /** Asked for every call, since a restarted server may listen elsewhere. */
  target(): Promise<Target>;
  workspace: string;
  /** A fresh one for each command by default. */
  idempotencyKey?: string;
}

interface Route {
  wire: Transport;
  header: Headers;
  fail: (error: unknown) => never;
}

const CALL_TIMEOUT_MS = 60_000;
/** On one machine, compressing a reply takes longer than sending it. */
const UNCOMPRESSED = { acceptCompression: [] };
const { applyConfig, createToken } = WorkspaceService.method;

/** Authenticates calls, retries those that are safe to repeat, and turns errors into refusals. */
export function cadreTransport(settings: CallSettings): Transport {
  const { workspace } = settings;
  const transports = new Map<string, Transport>();

  function inWorkspace<Request extends object>(request: Request): Request {
    return { ...request, workspace: ('workspace' in request && request.workspace) || workspace };
  }

  async function route(): Promise<Route> {
    const { address, token, certificateFile } = await settings.target();
    const wire =
      transports.get(address) ??
      (await (certificateFile ? pinnedTransport(address, certificateFile) : transportTo(address)));
    transports.set(address, wire);
    const fail = (error: unknown): never => {
      const refusal = refusalOf(error, address);
      if (isUnavailable(refusal)) transports.delete(address);
      throw refusal;
    };
    return { wire, fail, header: new Headers({ authorization: `Bearer ${token}` }) };
  }

  return {
    unary(method, signal, _timeout, _header, input) {
      const idempotencyKey = settings.idempotencyKey ?? randomUUID();
      const request = { ...inWorkspace(input), idempotencyKey };
      // Cloning sources and reading the whole log take as long as they take.
      const timeout =
        method.name === applyConfig.name || method.parent === AuditService
          ? undefined
          : CALL_TIMEOUT_MS;
      // A repeat would make a second token, and nobody would know of the first.
      const retries = method.name === createToken.name ? 0 : 4;
      return pRetry(
        async () => {
          const { wire, header, fail } = await route();
          return wire.unary(method, signal, timeout, header, request).catch(fail);
        },
        {
          retries,
          minTimeout: 150,
          onFailedAttempt: ({ error, retriesLeft }) =>
            error instanceof TooManyCalls && retriesLeft > 0
              ? sleep(error.retryAfterMs)
              : undefined,
          shouldRetry: ({ error }) => isUnavailable(error),
        },
      );
    },

    async stream(method, signal, timeout, _header, input) {
      const { wire, header, fail } = await route();
      const requests = mapped(input, inWorkspace, fail);
      const response = await wire.stream(method, signal, timeout, header, requests).catch(fail);
      return { ...response, message: mapped(response.message, (message) => message, fail) };
    },
  };
}

async function transportTo(address: string): Promise<Transport> {
  const baseUrl = address.includes('://') ? address : `http://${address}`;
  if (!URL.canParse(baseUrl) || !/^https?:/i.test(baseUrl)) {
    throw new Refusal('invalid', `CADRE_URL is ${address}, which is neither a URL nor HOST:PORT`);
  }
  // The gateway has two ports, and a URL may name either.
  const isWebPort = baseUrl === address && (await answersHttp1(baseUrl));
  return isWebPort
    ? createGrpcWebTransport({ baseUrl, httpVersion: '1.1' })
    : createGrpcTransport({ baseUrl, ...(isLoopback(baseUrl) && UNCOMPRESSED) });
}

/** A server on this machine bears its public name, so it is known by its very certificate. */
async function pinnedTransport(address: string, certificateFile: string): Promise<Transport> {
  const own = new X509Certificate(await readFile(certificateFile));
  return createGrpcTransport({
    ...UNCOMPRESSED,
    baseUrl: `https://${address}`,
    nodeOptions: {
      ca: own.toString(),
      allowPartialTrustChain: true,
      checkServerIdentity: (_, { raw }) =>
        own.raw.equals(raw) ? undefined : new Error(`it does not show ${certificateFile}`),
    },
  });
}

function isLoopback(url: string): boolean {
  return ['127.0.0.1', '[::1]', 'localhost'].includes(new URL(url).hostname);
}

function answersHttp1(baseUrl: string): Promise<boolean> {
  const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
  return fetch(`${baseUrl}/healthz`, { signal, redirect: 'manual' }).then(
    ({ ok }) => ok,
    (error: unknown) => {
      const distrust = distrustOf(error as Error, baseUrl);
      if (distrust) throw distrust;
      return false;
    },
  );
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
