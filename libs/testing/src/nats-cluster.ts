import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { findNatsServer } from '@cadre/nats-server';
import pRetry from 'p-retry';
import { writeFiles } from './repository.js';

interface Node {
  readonly name: string;
  readonly process: ChildProcess;
  readonly exited: Promise<unknown>;
  readonly urls: Record<'nats' | 'monitoring' | 'cluster', [string]>;
}

const PATIENTLY = { retries: Infinity, factor: 1, minTimeout: 50, maxRetryTime: 60_000 };

/** Real nats-servers on loopback, with monitoring and the server's default limits. */
export class NatsCluster {
  private readonly dir = mkdtempSync(join(tmpdir(), 'cadre-nats-'));
  private readonly nodes: Node[] = [];

  static async start({ size = 1, fsync = true } = {}): Promise<NatsCluster> {
    const cluster = new NatsCluster();
    for (let count = 0; count < size; count++) await cluster.add(size > 1, fsync);
    for (const { urls } of cluster.nodes) {
      await pRetry(async () => {
        const health = await fetch(`${urls.monitoring[0]}/healthz`);
        if (!health.ok) throw new Error(await health.text());
      }, PATIENTLY);
    }
    return cluster;
  }

  get url(): string {
    return this.nodes.map(({ urls }) => urls.nats[0]).join();
  }

  get monitorUrl(): string {
    return this.nodes[0]?.urls.monitoring[0] ?? '';
  }

  get names(): string[] {
    return this.nodes.map(({ name }) => name);
  }

  /** Ends one server with no warning. What it has written stays in the kernel's cache. */
  async kill(name: string): Promise<void> {
    this.signal(name, 'SIGKILL');
    await this.named(name).exited;
  }

  signal(name: string, signal: NodeJS.Signals): void {
    this.named(name).process.kill(signal);
  }

  /** Starts a killed server again, on its old ports. */
  async restart(name: string): Promise<void> {
    const old = this.named(name);
    const { nats, monitoring, cluster } = old.urls;
    const ports = ['--port', new URL(nats[0]).port, '--http_port', new URL(monitoring[0]).port];
    const node = await this.launch(name, [...ports, '--cluster', cluster[0]]);
    this.nodes[this.nodes.indexOf(old)] = node;
  }

  async stop(): Promise<void> {
    await Promise.all(this.nodes.map(({ name }) => this.kill(name)));
    rmSync(this.dir, { recursive: true, force: true });
  }

  private async add(clustered: boolean, fsync: boolean): Promise<void> {
    const name = `node-${this.nodes.length}`;
    // JetStream wants a route on every node. No port is known yet for the first, so it names its own.
    const seed = this.nodes[0]?.urls.cluster[0] ?? `nats://127.0.0.1:${await freePort()}`;
    const listen = this.nodes.length === 0 ? new URL(seed).host : '127.0.0.1:-1';
    const config = {
      server_name: name,
      listen: '127.0.0.1:-1',
      http: '127.0.0.1:-1',
      ports_file_dir: this.dir,
      jetstream: { store_dir: join(this.dir, name), ...(fsync && { sync_interval: 'always' }) },
      ...(clustered && { cluster: { name: 'test', listen, routes: [seed] } }),
    };
    writeFiles(this.dir, { [`${name}.conf`]: JSON.stringify(config, null, 2) });
    this.nodes.push(await this.launch(name, []));
  }

  private async launch(name: string, flags: string[]): Promise<Node> {
    const program = await findNatsServer();
    const child = spawn(program, ['--config', `${name}.conf`, ...flags], {
      cwd: this.dir,
      stdio: 'ignore',
    });
    const exited = once(child, 'exit');
    const portsFile = join(this.dir, `${basename(program)}_${String(child.pid)}.ports`);
    const urls = await pRetry(
      () => JSON.parse(readFileSync(portsFile, 'utf8')) as Node['urls'],
      PATIENTLY,
    );
    return { name, process: child, exited, urls };
  }

  private named(name: string): Node {
    const node = this.nodes.find((each) => each.name === name);
    if (!node) throw new Error(`there is no server ${name}`);
    return node;
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
