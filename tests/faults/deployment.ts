import { generateKeyPairSync } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bus, LOG_STREAM } from '@cadre/bus';
import { SERVICE_NAMES } from '@cadre/domain';
import { NatsCluster, TestPostgres } from '@cadre/testing';
import { ConnectError } from '@connectrpc/connect';
import pRetry from 'p-retry';
import { TestClient } from '../support/client.js';
import { ADMIN_TOKEN } from '../support/processes.js';
import { ServiceProcess } from './service-process.js';

const PATIENTLY = { retries: Infinity, factor: 1, minTimeout: 250, maxRetryTime: 180_000 };

/** Three nats-servers, PostgreSQL, and two replicas of every service, on loopback. */
export class Deployment {
  services: ServiceProcess[] = [];
  nats!: NatsCluster;
  bus!: Bus;
  private readonly clients = new Map<string, TestClient>();
  private readonly undo: (() => unknown)[] = [];
  private calls = 0;

  constructor(private readonly root: string) {}

  async start() {
    this.nats = await NatsCluster.start({ size: 3 });
    this.undo.push(() => this.nats.stop());
    const postgres = await TestPostgres.start();
    this.undo.push(() => postgres.stop());
    this.bus = await Bus.connect({ url: this.nats.url, name: 'test', replicas: 3 });
    this.undo.push(() => this.bus.connection.close());

    const env = {
      CADRE_NATS_URL: this.nats.url,
      CADRE_REPLICAS: '3',
      CADRE_DATABASE_URL: postgres.newDatabase(),
      CADRE_AUDIT_KEY_FILE: join(this.root, 'audit-key.pem'),
      CADRE_ADMIN_TOKEN: ADMIN_TOKEN,
      CADRE_ADMIN_USER: 'owner',
    };
    const { privateKey } = generateKeyPairSync('ed25519');
    writeFileSync(env.CADRE_AUDIT_KEY_FILE, privateKey.export({ type: 'pkcs8', format: 'pem' }));
    this.services = [...SERVICE_NAMES, ...SERVICE_NAMES].map(
      (name, index) =>
        new ServiceProcess(name, join(this.root, `${name}-${index}`), env, this.note),
    );
    this.undo.push(() => Promise.all(this.services.map((service) => service.stop())));
    await this.allReady();
  }

  async stop() {
    for (const step of this.undo.splice(0).reverse()) await step();
  }

  /** Adds a line to the services' own log. */
  readonly note = (line: string) => appendFileSync(join(this.root, 'services.log'), `${line}\n`);

  allReady() {
    return pRetry(() => {
      const away = this.services.find(({ ready }) => !ready);
      if (away) throw new Error(`${away.name} does not start`);
    }, PATIENTLY);
  }

  /** The server that leads the log's stream. */
  leader() {
    return pRetry(async () => {
      const { cluster } = await this.bus.manager.streams.info(LOG_STREAM);
      if (!cluster?.leader) throw new Error('the log has no leader');
      return cluster.leader;
    }, PATIENTLY);
  }

  /** Repeats a call, on one gateway and then the other, until it is answered. */
  call<Result>(request: (client: TestClient) => Promise<Result>) {
    const attempt = () => {
      const gateways = this.services.filter(({ name, ready }) => name === 'gateway' && ready);
      const grpc = gateways[this.calls++ % gateways.length]?.ready?.grpc;
      if (!grpc) throw new Error('no gateway is ready');
      if (!this.clients.has(grpc))
        this.clients.set(grpc, new TestClient(grpc, ADMIN_TOKEN, 'test'));
      return request(this.clients.get(grpc)!);
    };
    return pRetry(attempt, {
      ...PATIENTLY,
      onFailedAttempt: ({ error }) =>
        this.note(`a call failed: ${ConnectError.from(error).message}`),
    });
  }
}
