import { join } from 'node:path';
import { SandboxMode } from '@cadre/contracts';
import { listed, Refusal } from '@cadre/domain';
import type { NatsConnection } from 'nats';
import { CLUSTER_VARIABLES, type Cluster, type SandboxSettings } from './kubernetes/variables.js';
import { LocalSandbox, type LocalSandboxOptions } from './local-sandbox.js';
import type { Sandbox } from './sandbox-port.js';

/** A worker's sandbox: a Job or this machine's, as the workspace and the deployment say. */
export async function chooseSandbox(
  { jobsOnly, cluster }: SandboxSettings,
  options: LocalSandboxOptions,
  bus: NatsConnection,
): Promise<Sandbox> {
  const local = new LocalSandbox(options);
  const jobs = cluster && (await jobsIn(cluster, options, bus));
  return {
    async open(spec) {
      if (jobsOnly && spec.mode === SandboxMode.NONE)
        throw new Refusal(
          'forbidden',
          "`sandbox: none` would give runs a worker's credentials, so this deployment refuses it: use `sandbox: auto`",
        );
      if (!jobsOnly && spec.mode !== SandboxMode.KUBERNETES) return local.open(spec);
      if (jobs) return jobs.open(spec);
      throw new Refusal(
        'invalid',
        `\`sandbox: kubernetes\` needs a cluster: set ${listed([...CLUSTER_VARIABLES])} for the workers, or use \`sandbox: auto\``,
      );
    },
  };
}

/** The Kubernetes client is large, so only a worker with a cluster loads it. */
async function jobsIn(
  cluster: Cluster,
  { dir, closed = [] }: LocalSandboxOptions,
  bus: NatsConnection,
): Promise<Sandbox> {
  const { KubernetesSandbox } = await import('./kubernetes/kubernetes-sandbox.js');
  return new KubernetesSandbox({ cluster, bus, closed, dir: join(dir, 'kubernetes') });
}
