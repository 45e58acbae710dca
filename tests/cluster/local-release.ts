import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICE_NAMES, type ServiceName } from '@cadre/domain';
import { findNatsServer } from '@cadre/nats-server';
import { connectBus, settingsFromEnv } from '@cadre/platform';
import { freePort, type TestKubernetes } from '@cadre/testing';
import pRetry from 'p-retry';
import type { Manifests } from './chart.js';
import { LocalPod } from './local-pod.js';

const PATIENTLY = { retries: Infinity, factor: 1, minTimeout: 200, maxRetryTime: 100_000 };

/** Runs what the release `cadre` in the namespace `cadre` would run: NATS, its Jobs and its services. */
export class LocalRelease {
  private readonly nats: LocalPod[] = [];
  private readonly services = new Map<ServiceName, LocalPod>();
  private readonly pods: LocalPod[] = [];
  private readonly addresses: Record<string, string> = {};
  private readonly failure = new AbortController();

  constructor(
    private readonly objects: Manifests,
    private readonly root: string,
  ) {}

  /** The lines in which a NATS server has refused a subject. */
  get violations() {
    return this.nats.flatMap(({ output }) => output.match(/^.*Violation.*$/gm) ?? []);
  }

  /** Gives an address of the cluster one on loopback. */
  async place(host: string, port: number, local?: number) {
    const address = `127.0.0.1:${local ?? (await freePort())}`;
    return (this.addresses[`${host}.cadre.svc.cluster.local:${port}`] = address);
  }

  async startNats() {
    const { replicas } = this.objects.named('StatefulSet', 'cadre-nats').spec;
    const names = Array.from({ length: replicas }, (_, index) => `cadre-nats-${index}`);
    const routes = await Promise.all(
      names.map((name) => this.place(`${name}.cadre-nats-pods`, 6222)),
    );
    const programs = { 'nats-server': await findNatsServer() };
    for (const [index, name] of names.entries()) {
      // The Service leads to the last of them.
      const pod = this.pod('nats', name, {
        'port: 4222': `listen: ${await this.place('cadre-nats', 4222)}`,
        'http_port: 8222': `http: ${await this.place('cadre-nats', 8222)}`,
        'port: 6222': `listen: ${routes[index]}`,
      });
      this.nats.push(pod);
      this.watch(pod.run(undefined, programs));
      await this.until(() => pod.output.includes('Listening for client connections'), name);
    }
  }

  /** As on a cluster, a service's first container has started by then, and waits. */
  async migrate() {
    const early = this.pod('approval', 'early');
    const waiting = early.run(early.spec.initContainers[0]);
    this.watch(waiting);
    await this.until(() => early.output.includes('Waiting'), 'the wait for the streams');
    await this.runJob('migrate');
    await waiting;
  }

  async runJob(component: string) {
    const pod = this.pod(component, component);
    for (const container of [...(pod.spec.initContainers ?? []), ...pod.spec.containers])
      await pod.run(container);
    return pod.output;
  }

  async startServices(kubernetes: TestKubernetes) {
    const portOf = async (port: number) => (await this.place('cadre-gateway', port)).split(':')[1]!;
    const gateway = {
      CADRE_PORT: await portOf(8080),
      CADRE_GRPC_PORT: await portOf(8081),
      CADRE_RELAY_PORT: await portOf(8082),
    };
    const start = async (name: ServiceName) => {
      const { automountServiceAccountToken: hasToken, serviceAccountName } =
        this.objects.pods[name];
      const env = {
        CADRE_HOST: '127.0.0.1',
        CADRE_PORT: '0',
        ...(name === 'gateway' && gateway),
        ...(hasToken && { KUBECONFIG: await kubernetes.kubeconfigOf('cadre', serviceAccountName) }),
      };
      const pod = this.pod(name, name, {}, env);
      this.services.set(name, pod);
      this.watch(pod.run());
      await this.until(() => pod.output.includes('"msg":"ready"'), name);
    };
    await Promise.all(SERVICE_NAMES.map(start));
    this.addresses['cadre-gateway.cadre.svc.cluster.local/8080'] =
      `127.0.0.1/${gateway.CADRE_PORT}`;
  }

  /** A service's log so far. */
  logs(name: ServiceName): Record<string, string>[] {
    const lines = this.services.get(name)!.output.split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  /** A connection with a service's own credential. */
  connectAs(name: ServiceName) {
    return connectBus('test', settingsFromEnv(this.services.get(name)!.variables()));
  }

  pod(component: string, name: string, more = {}, env = {}) {
    const dir = join(this.root, name);
    mkdirSync(dir, { recursive: true });
    const replacements = { ...this.addresses, ...more };
    const pod = new LocalPod(this.objects, this.objects.pods[component], {
      name,
      dir,
      replacements,
      env,
    });
    this.pods.push(pod);
    return pod;
  }

  async stop() {
    await Promise.all(this.pods.map((pod) => pod.stop()));
  }

  private watch(running: Promise<void>) {
    running.catch((error: unknown) => this.failure.abort(error));
  }

  private until(holds: () => boolean, name: string) {
    const check = () => {
      if (!holds()) throw new Error(`${name} does not start`);
    };
    return pRetry(check, { ...PATIENTLY, signal: this.failure.signal });
  }
}
