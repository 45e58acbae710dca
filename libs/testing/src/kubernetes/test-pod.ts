/* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment, @typescript-eslint/no-misused-spread -- the client's classes are only shapes */
import { rmSync } from 'node:fs';
import type { CoreV1Api, V1Container, V1ContainerStatus } from '@kubernetes/client-node';
import type { V1Pod, V1PodStatus } from '@kubernetes/client-node';
import pRetry from 'p-retry';
import { startContainer } from './container.js';

export interface PodPlace {
  readonly core: CoreV1Api;
  readonly namespace: string;
  readonly volumes: string;
  readonly build: string;
}

/** A pod on the API server, whose containers run here. */
export class TestPod {
  readonly name: string;
  /** As it was last reported. */
  status: V1PodStatus = { phase: 'Pending' };
  private readonly processes = new Map<string, ReturnType<typeof startContainer>>();
  private readonly statuses = new Map<string, V1ContainerStatus>();
  private readonly reasons = new Map<string, string>();
  private readonly stopping = new AbortController();
  private reporting: Promise<unknown> = Promise.resolve();

  constructor(
    readonly manifest: V1Pod,
    private readonly place: PodPlace,
  ) {
    this.name = manifest.metadata?.name ?? '';
  }

  async run(): Promise<void> {
    const { initContainers = [], containers = [] } = this.manifest.spec ?? {};
    for (const container of initContainers)
      if (!(await this.runContainer(container))) return this.report({ phase: 'Failed' });
    await this.report({ phase: 'Running' });
    const passed = await Promise.all(containers.map((container) => this.runContainer(container)));
    await this.report({ phase: passed.every(Boolean) ? 'Succeeded' : 'Failed' });
  }

  /** Kills a container, and gives a reason such as `OOMKilled`. */
  kill(container: string, reason: string): void {
    this.reasons.set(container, reason);
    this.processes.get(container)?.kill('SIGKILL');
  }

  async evict(message: string): Promise<void> {
    await this.stop();
    await this.report({ phase: 'Failed', reason: 'Evicted', message });
  }

  report(change: V1PodStatus): Promise<void> {
    const { core, namespace } = this.place;
    this.status = { ...this.status, ...change };
    const body = [{ op: 'replace', path: '/status', value: this.status }];
    const patch = async (): Promise<void> => {
      await core.patchNamespacedPodStatus({ name: this.name, namespace, body });
    };
    const reported = this.reporting.then(patch);
    this.reporting = reported.catch(() => undefined);
    return reported;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    for (const child of this.processes.values()) child.kill('SIGKILL');
    await Promise.all([...this.processes.values(), this.reporting]);
    rmSync(this.place.volumes, { recursive: true, force: true, maxRetries: 5 });
  }

  private async runContainer(container: V1Container): Promise<boolean> {
    const env = await this.variablesOf(container);
    this.stopping.signal.throwIfAborted();
    const user = this.manifest.spec?.securityContext?.runAsUser ?? 0;
    const child = startContainer({ ...this.place, container, env, user });
    this.processes.set(container.name, child);
    await this.reportState(container, { running: {} });
    const { exitCode = 137, stderr } = await child;
    this.stopping.signal.throwIfAborted();
    const reason = this.reasons.get(container.name) ?? (exitCode === 0 ? 'Completed' : 'Error');
    await this.reportState(container, {
      terminated: { exitCode, reason, message: stderr },
    });
    return exitCode === 0;
  }

  private reportState(
    { name, image = '' }: V1Container,
    state: V1ContainerStatus['state'],
  ): Promise<void> {
    const imageID = `${image}@sha256:0`;
    this.statuses.set(name, { name, image, imageID, state, ready: false, restartCount: 0 });
    const of = (containers: V1Container[] = []): V1ContainerStatus[] =>
      containers.flatMap((each) => this.statuses.get(each.name) ?? []);
    const { initContainers, containers } = this.manifest.spec ?? {};
    return this.report({
      initContainerStatuses: of(initContainers),
      containerStatuses: of(containers),
    });
  }

  private async variablesOf({ env = [] }: V1Container): Promise<Record<string, string>> {
    const { core, namespace } = this.place;
    const variables: Record<string, string> = {};
    for (const { name, value = '', valueFrom } of env) {
      variables[name] = valueFrom?.fieldRef?.fieldPath === 'metadata.name' ? this.name : value;
      if (!valueFrom?.secretKeyRef) continue;
      const { name: secret = '', key } = valueFrom.secretKeyRef;
      const { data } = await pRetry(() => core.readNamespacedSecret({ name: secret, namespace }), {
        minTimeout: 50,
        signal: this.stopping.signal,
      });
      variables[name] = Buffer.from(data?.[key] ?? '', 'base64').toString();
    }
    return variables;
  }
}
