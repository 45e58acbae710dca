import type { NatsConnection } from 'nats';
import type { JobSite } from '../job-site.js';
import type { Job, JobSpec, Sandbox } from '../sandbox-port.js';
import { SiteJob } from '../site-job.js';
import { WorkerFolder } from '../worker-folder.js';
import { executeInPod } from './execute-in-pod.js';
import { JobsApi } from './jobs-api.js';
import { RelayedFiles } from './relayed-files.js';
import { type PodMaker, RunPod } from './run-pod.js';
import type { Cluster } from './variables.js';

export interface KubernetesSandboxOptions {
  readonly cluster: Cluster;
  readonly bus: NatsConnection;
  /** For set-up's results and agents' sessions. No other process may use it. */
  readonly dir: string;
  /** URLs of Cadre's own servers, which no step reaches, whatever its `network`. */
  readonly closed: readonly string[];
}

const MAX_SETUP_BYTES = 2 * 1024 ** 3;

/** Runs each job in a Kubernetes Job of its own. */
export class KubernetesSandbox implements Sandbox {
  private readonly folder: WorkerFolder;
  private readonly maker: PodMaker;

  constructor(private readonly options: KubernetesSandboxOptions) {
    const { dir, cluster, bus } = options;
    this.folder = new WorkerFolder(dir, MAX_SETUP_BYTES);
    this.maker = { cluster, bus, api: new JobsApi(cluster) };
  }

  async open(spec: JobSpec): Promise<Job> {
    const { signal, checkout, onOutput } = spec;
    signal.throwIfAborted();
    const kept = await this.folder.keptFor(spec);
    const { cluster, closed } = this.options;
    const image = checkout?.source.image || cluster.pod.image || cluster.runnerImage;

    // A job with no checkout may never run a step, as when a model plans, and then needs no pod.
    let pod: RunPod | undefined;
    let starting: Promise<RunPod> | undefined;
    const started = (): Promise<RunPod> =>
      (starting ??= startUnlessAborted((pod = new RunPod(this.maker, image, onOutput)), signal));
    const files = new RelayedFiles(async () => (await started()).runner);
    const site: JobSite = {
      files,
      execute: async (step) => executeInPod(await started(), step, closed),
      facts: async () => (await started()).imageId(),
      release: async () => pod?.remove(),
    };
    try {
      if (checkout) await files.fill(checkout);
      return new SiteJob(spec, site, kept);
    } catch (error) {
      await site.release();
      throw error;
    }
  }
}

async function startUnlessAborted(pod: RunPod, signal: AbortSignal): Promise<RunPod> {
  const abandon = (): void => pod.abandon(signal.reason as Error);
  signal.throwIfAborted();
  signal.addEventListener('abort', abandon);
  await pod.start().finally(() => signal.removeEventListener('abort', abandon));
  return pod;
}
