import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { Refusal } from '@cadre/domain';
import { lockFile } from './file-lock.js';
import { findNatsServer } from './find-nats-server.js';

export interface NatsServerOptions {
  /** Holds the store, the config and the log. */
  dir: string;
  /** A free one by default. */
  port?: number;
  token?: string;
  /** For a store that is thrown away after a crash: writes do not wait for the disk. */
  isDraft?: boolean;
}

export interface NatsServer {
  url: string;
  token: string;
  pid: number;
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

const CONFIG_FILE = 'nats-server.conf';
const LOG_FILE = 'nats-server.log';
const SHUTDOWN_PATIENCE_MS = 30_000;

// The shell becomes the server, and leaves a watcher that stops it when our end of its standard
// input closes. The kernel closes that end even when this process is killed.
const TIED_TO_PARENT =
  'exec 4<&0; (read -r _ <&4; kill $$) 2>/dev/null 3>&- & exec "$@" </dev/null 4<&-';

/** Starts a nats-server on loopback that ends with this process, and has its store to itself. */
export async function startNatsServer(options: NatsServerOptions): Promise<NatsServer> {
  const { dir, token = randomBytes(32).toString('hex') } = options;
  const program = await findNatsServer();
  await mkdir(dir, { recursive: true, mode: 0o700 });

  // A live owner is a refusal at once. A dead owner's server may need a moment to shut down.
  const inUse = new Refusal('wrong_state', `another nats-server is using ${dir}; stop it first`);
  const owner = await lockFile(join(dir, 'owner.lock'));
  if (!owner) throw inUse;
  let child: ChildProcess;
  try {
    const store = await lockFile(join(dir, 'store.lock'), SHUTDOWN_PATIENCE_MS);
    if (!store) throw inUse;
    try {
      await writeFile(join(dir, CONFIG_FILE), configText(options, token), { mode: 0o600 });
      // Detached, so that Ctrl-C reaches only us and the services can stop before the server.
      child = spawn('/bin/sh', ['-c', TIED_TO_PARENT, 'sh', program, '--config', CONFIG_FILE], {
        cwd: dir,
        detached: true,
        stdio: ['pipe', 'ignore', 'pipe', store.fd],
      });
    } finally {
      store.release();
    }
  } catch (error) {
    owner.release();
    throw error;
  }

  const exited = new Promise((resolve) => child.once('close', resolve)).finally(() =>
    owner.release(),
  );
  const address = await addressWhenReady(child, join(dir, LOG_FILE));
  const stop = async (): Promise<void> => {
    child.kill();
    const force = setTimeout(() => child.kill('SIGKILL'), SHUTDOWN_PATIENCE_MS);
    await exited;
    clearTimeout(force);
  };
  return { url: `nats://${address}`, token, pid: child.pid as number, exited, stop };
}

function configText({ port, isDraft }: NatsServerOptions, token: string): string {
  const config = {
    host: '127.0.0.1',
    port: port || -1,
    max_payload: 8 * 1024 * 1024,
    authorization: { token },
    // Without `always`, JetStream acknowledges a write before it is on disk.
    jetstream: { store_dir: '.', ...(!isDraft && { sync_interval: 'always' }) },
  };
  return JSON.stringify(config, null, 2);
}

function addressWhenReady(child: ChildProcess, logFile: string): Promise<string> {
  return new Promise((resolve, reject) => {
    let address = '';
    let lastLine = '';
    createInterface(child.stderr as Readable).on('line', (line) => {
      lastLine = line.replace(/^.*\[[A-Z]{3}\] /, '');
      address = /^Listening for client connections on (\S+)/.exec(lastLine)?.[1] ?? address;
      if (lastLine === 'Server is ready') resolve(address);
      log(logFile, line);
    });
    child.once('error', reject);
    child.once('close', () =>
      reject(new Refusal('unavailable', `nats-server did not start: ${lastLine}`)),
    );
  });
}

function log(file: string, line: string): void {
  try {
    appendFileSync(file, `${line}\n`, { mode: 0o600 });
  } catch {
    // A full disk or a removed folder must not end the parent over a log line.
  }
}
