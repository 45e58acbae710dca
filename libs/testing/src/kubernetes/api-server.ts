import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, type ResultPromise } from 'execa';
import pRetry from 'p-retry';
import { freePort } from '../nats-cluster.js';
import { writeFiles } from '../repository.js';

const PATIENTLY = { retries: Infinity, factor: 1, minTimeout: 250, maxRetryTime: 100_000 };

/** Starts a real etcd and kube-apiserver on loopback. No controller runs, and so no pod does. */
export async function startKubernetes(): Promise<TestKubernetes> {
  const kubernetes = new TestKubernetes(await freePort());
  try {
    await kubernetes.start();
    return kubernetes;
  } catch (error) {
    await kubernetes[Symbol.asyncDispose]();
    throw error;
  }
}

export class TestKubernetes implements AsyncDisposable {
  readonly url: string;
  /** The administrator's. */
  readonly kubeconfig: string;
  private readonly dir = mkdtempSync(join(tmpdir(), 'cadre-kubernetes-'));
  private readonly token = randomBytes(16).toString('hex');
  private readonly ended = new AbortController();
  private readonly servers: ResultPromise[] = [];

  constructor(private readonly port: number) {
    this.url = `https://127.0.0.1:${port}`;
    this.kubeconfig = this.writeKubeconfig('admin', 'default', this.token);
  }

  async start(): Promise<void> {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFiles(this.dir, {
      'accounts.pem': privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
      'tokens.csv': `${this.token},admin,admin,system:masters\n`,
    });
    const etcd = `http://127.0.0.1:${await freePort()}`;
    this.launch('etcd', {
      'data-dir': 'etcd',
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': 'http://127.0.0.1:0',
      'unsafe-no-fsync': true,
    });
    this.launch('kube-apiserver', {
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': this.port,
      'cert-dir': '.',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-issuer': this.url,
      'service-account-key-file': 'accounts.pem',
      'service-account-signing-key-file': 'accounts.pem',
      'service-cluster-ip-range': '10.96.0.0/16',
    });
    const { signal } = this.ended;
    await pRetry(
      async () => {
        // kubectl takes long to start, so it waits for the certificate that the server makes.
        readFileSync(join(this.dir, 'apiserver.crt'));
        await this.kubectl(['get', '--raw', '/readyz']);
      },
      { ...PATIENTLY, signal },
    );
  }

  /** Runs kubectl as the administrator, and gives what it printed. */
  async kubectl(args: readonly string[], input?: string): Promise<string> {
    const own = ['--kubeconfig', this.kubeconfig, '--cache-dir', join(this.dir, 'cache')];
    return (await execa('kubectl', [...own, ...args], { input: input ?? '' })).stdout;
  }

  /** Its pods must meet Pod Security `restricted`. It has the account that a controller would add. */
  async createNamespace(name: string): Promise<void> {
    const labels = {
      'pod-security.kubernetes.io/enforce': 'restricted',
      'pod-security.kubernetes.io/warn': 'restricted',
    };
    const items = [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: name } },
    ];
    await this.kubectl(
      ['create', '--validate=false', '--filename', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
  }

  /** The path of a kubeconfig with only the rights of a service account, which must exist. */
  async kubeconfigOf(namespace: string, account: string): Promise<string> {
    const token = await this.kubectl(['create', 'token', account, '--namespace', namespace]);
    return this.writeKubeconfig(`${namespace}.${account}`, namespace, token);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const server of this.servers) server.kill('SIGKILL');
    await Promise.allSettled(this.servers);
    rmSync(this.dir, { recursive: true, force: true });
  }

  private launch(program: string, options: Record<string, string | number | boolean>): void {
    const flags = Object.entries(options).map(([name, value]) => `--${name}=${String(value)}`);
    const server = execa(program, flags, { cwd: this.dir, stdin: 'ignore' });
    server.catch((error: unknown) => this.ended.abort(error));
    this.servers.push(server);
  }

  private writeKubeconfig(name: string, namespace: string, token: string): string {
    const cluster = { server: this.url, 'certificate-authority': join(this.dir, 'apiserver.crt') };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name, user: { token } }],
      contexts: [{ name, context: { cluster: 'test', user: name, namespace } }],
      'current-context': name,
    };
    writeFiles(this.dir, { [`${name}.kubeconfig`]: JSON.stringify(config) });
    return join(this.dir, `${name}.kubeconfig`);
  }
}
