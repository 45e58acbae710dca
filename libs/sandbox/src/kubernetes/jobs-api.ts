/* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment -- the client's classes are only shapes */
import { messageOf, Refusal } from '@cadre/domain';
import { ApiException, BatchV1Api, CoreV1Api, KubeConfig } from '@kubernetes/client-node';
import type { V1Job, V1Pod } from '@kubernetes/client-node';
import { TOKEN_KEY } from './job-manifest.js';
import type { Cluster } from './variables.js';

/** All that a worker asks of the API server. */
export class JobsApi {
  private readonly namespace: string;
  private readonly batch: BatchV1Api;
  private readonly core: CoreV1Api;

  constructor({ namespace, kubeconfig }: Cluster) {
    const config = configOf(kubeconfig);
    this.namespace = namespace;
    this.batch = config.makeApiClient(BatchV1Api);
    this.core = config.makeApiClient(CoreV1Api);
  }

  /** The Secret belongs to the Job, so it goes with it even if this worker is killed. */
  async create(job: V1Job, token: string): Promise<void> {
    const { namespace } = this;
    try {
      const created = await this.batch.createNamespacedJob({ namespace, body: job });
      const { name = '', uid = '' } = created.metadata ?? {};
      const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name, uid }];
      const metadata = { name, labels: job.metadata?.labels, ownerReferences };
      const body = { metadata, immutable: true, stringData: { [TOKEN_KEY]: token } };
      await this.core.createNamespacedSecret({ namespace, body });
    } catch (error) {
      throw new Refusal('unavailable', `the run's Job cannot be created: ${complaintOf(error)}`);
    }
  }

  async podsOf(job: string): Promise<V1Pod[]> {
    const labelSelector = `batch.kubernetes.io/job-name=${job}`;
    return (await this.core.listNamespacedPod({ namespace: this.namespace, labelSelector })).items;
  }

  async delete(name: string): Promise<void> {
    const { namespace } = this;
    await this.batch.deleteNamespacedJob({ name, namespace, propagationPolicy: 'Background' });
  }
}

function configOf(file: string | undefined): KubeConfig {
  if (!file && !process.env.KUBERNETES_SERVICE_HOST)
    throw new Refusal('invalid', 'this worker is not in a cluster: set KUBECONFIG to run Jobs');
  const config = new KubeConfig();
  try {
    if (file) config.loadFromFile(file);
    else config.loadFromCluster();
  } catch (error) {
    // A parser's further lines quote the file, which holds credentials.
    const [cause = ''] = messageOf(error).split('\n');
    throw new Refusal('invalid', `KUBECONFIG must name one readable file: ${cause}`);
  }
  return config;
}

/** The API server's own sentence, without the client's dump of the response. */
export function complaintOf(error: unknown): string {
  if (!(error instanceof ApiException)) return messageOf(error);
  try {
    return (JSON.parse(error.body as string) as { message: string }).message;
  } catch {
    return `the API server answered ${error.code}`;
  }
}
