import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type ServerHttp2Session } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Code, ConnectError, type ConnectRouter } from '@connectrpc/connect';
import { connectNodeAdapter } from '@connectrpc/connect-node';
import { onTestFinished } from 'vitest';
import { runCli } from './program.js';
import type { Stream } from './terminal/terminal.js';

export interface Result {
  status: number;
  stdout: string;
  stderr: string;
}

export interface ScriptedServer {
  address: string;
  /** Runs the CLI against this server. */
  cadre: (...args: string[]) => Promise<Result>;
  atTerminal: (...args: string[]) => Promise<Result>;
  dropConnections: () => void;
}

export async function scratchFolder(): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), 'cadre-cli-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  return dir;
}

export function runWith(env: NodeJS.ProcessEnv, ...args: string[]): Promise<Result> {
  return run(env, args, false);
}

async function run(env: NodeJS.ProcessEnv, args: string[], isTTY: boolean): Promise<Result> {
  const output = { stdout: '', stderr: '' };
  const stream = (name: keyof typeof output): Stream => ({
    isTTY,
    write(data, written) {
      output[name] += Buffer.from(data).toString();
      written?.();
    },
  });
  const status = await runCli(args, { env, stdout: stream('stdout'), stderr: stream('stderr') });
  return { status, ...output };
}

/** A gRPC server on loopback that answers as a test tells it to. */
export async function scriptedServer(
  routes: (router: ConnectRouter) => void,
): Promise<ScriptedServer> {
  const sessions: ServerHttp2Session[] = [];
  const server = createServer(connectNodeAdapter({ routes })).listen(0, '127.0.0.1');
  server.on('session', (session) => sessions.push(session));
  await once(server, 'listening');
  const dropConnections = (): void => sessions.forEach((session) => session.destroy());
  onTestFinished(() => {
    dropConnections();
    server.close();
  });

  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = { CADRE_URL: address, CADRE_TOKEN: 'secret', CADRE_WORKSPACE: 'acme' };
  return {
    address,
    dropConnections,
    cadre: (...args) => runWith(env, ...args),
    atTerminal: (...args) => run(env, args, true),
  };
}

export function refusal(code: Code, reason: string, message: string): ConnectError {
  return new ConnectError(message, code, { 'cadre-reason': reason });
}
