/* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment, @typescript-eslint/no-misused-spread -- the client's classes are only shapes */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BatchV1Api, CoreV1Api, V1Job, V1PodStatus } from '@kubernetes/client-node';
import { TestPod } from './test-pod.js';

export interface KubeletOptions {
  /** The path of an administrator's. */
  readonly kubeconfig: string;
  readonly namespace: string;
  /** The folder of a build, whose `runner` stands in for the runner image's. */
  readonly build: string;
}

/** Stands in for the Job controller and the kubelet: it makes the pod of each run's Job, and runs it. */
export async function startKubelet(options: KubeletOptions): Promise<TestKubelet> {
  const client = await import('@kubernetes/client-node');
  const config = new client.KubeConfig();
  config.loadFromFile(options.kubeconfig);
  const [batch, core] = [
    config.makeApiClient(client.BatchV1Api),
    config.makeApiClient(client.CoreV1Api),
  ];
  return new TestKubelet(options, batch, core);
}

export class TestKubelet implements AsyncDisposable {
  /** Every pod so far, oldest first. */
  readonly pods: TestPod[] = [];
  /** While set, new pods get this status and are not run. */
  stuckAs: V1PodStatus | undefined;
  podsPerJob = 1;

  private readonly dir = mkdtempSync(join(tmpdir(), 'cadre-kubelet-'));
  private readonly live = new Map<string, TestPod[]>();
  private readonly watching: Promise<void>;
  private stopped = false;

  constructor(
    private readonly options: KubeletOptions,
    private readonly batch: BatchV1Api,
    private readonly core: CoreV1Api,
  ) {
    this.watching = this.watch();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.watching;
    await Promise.all(this.pods.map((pod) => pod.stop()));
    rmSync(this.dir, { recursive: true, force: true });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  private async watch(): Promise<void> {
    const { namespace } = this.options;
    const labelSelector = 'app.kubernetes.io/component=run';
    while (!this.stopped) {
      await sleep(100);
      const { items } = await this.batch.listNamespacedJob({ namespace, labelSelector });
      const jobs = new Map(items.map((job) => [job.metadata?.name ?? '', job]));
      for (const [name, pods] of this.live) {
        if (jobs.has(name)) continue;
        this.live.delete(name);
        for (const pod of pods) {
          await pod.stop();
          await this.core.deleteNamespacedPod({ name: pod.name, namespace });
        }
      }
      for (const [name, job] of jobs) {
        if (this.live.has(name)) continue;
        const pods = Array.from({ length: this.podsPerJob }, () => this.startPod(name, job));
        this.live.set(name, await Promise.all(pods));
      }
    }
  }

  private async startPod(name: string, job: V1Job): Promise<TestPod> {
    const { core, stuckAs } = this;
    const { namespace, build } = this.options;
    const { metadata, spec } = job.spec?.template ?? {};
    const body = { metadata: { ...metadata, generateName: `${name}-` }, spec };
    const manifest = await core.createNamespacedPod({ namespace, body });
    const volumes = mkdtempSync(join(this.dir, 'pod-'));
    const pod = new TestPod(manifest, { core, namespace, volumes, build });
    this.pods.push(pod);
    // A pod that is deleted as it runs has nowhere to report to.
    if (stuckAs) await pod.report(stuckAs);
    else pod.run().catch(() => undefined);
    return pod;
  }
}
