import { z } from 'zod';

const texts = z.record(z.string(), z.string());
const quantities = z.record(z.string(), z.coerce.string());
const seconds = z.int().min(1);

const podSettings = z.strictObject({
  image: z.string().optional(),
  runtimeClassName: z.string().optional(),
  serviceAccountName: z.string().optional(),
  imagePullPolicy: z.string().optional(),
  imagePullSecrets: z.array(z.object({ name: z.string() })).optional(),
  nodeSelector: texts.optional(),
  tolerations: z.array(z.looseObject({})).optional(),
  labels: texts.optional(),
  annotations: texts.optional(),
  resources: z
    .object({ requests: quantities.optional(), limits: quantities.optional() })
    .optional(),
  startSeconds: seconds.default(300),
  patienceSeconds: seconds.default(30),
  deadlineSeconds: seconds.default(12 * 3_600),
});

const json = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue('must be a JSON object');
    return z.NEVER;
  }
});

type PodSettings = z.output<typeof podSettings>;

/** Where and how runs get their pods. */
export interface Cluster {
  readonly namespace: string;
  readonly runnerImage: string;
  readonly relayUrl: string;
  readonly pod: PodSettings;
  /** Without it, the worker's own service account. */
  readonly kubeconfig?: string | undefined;
}

export interface SandboxSettings {
  /** Whether `sandbox: auto` means a Job per run. */
  readonly jobsOnly: boolean;
  readonly cluster: Cluster | undefined;
}

export const CLUSTER_VARIABLES = [
  'CADRE_RUN_NAMESPACE',
  'CADRE_RUNNER_IMAGE',
  'CADRE_RELAY_URL',
] as const;

export const sandboxVariables: z.ZodType<SandboxSettings> = z
  .object({
    CADRE_SANDBOX: z.enum(['local', 'kubernetes']).default('local'),
    CADRE_RUN_NAMESPACE: z.string().optional(),
    CADRE_RUNNER_IMAGE: z.string().optional(),
    CADRE_RELAY_URL: z
      .url({ protocol: /^http$/, error: 'must be like http://HOST:PORT' })
      .optional(),
    CADRE_RUN_POD: json.pipe(podSettings).prefault('{}'),
    KUBECONFIG: z.string().optional(),
  })
  .transform((values, context) => {
    const jobsOnly = values.CADRE_SANDBOX === 'kubernetes';
    const missing = CLUSTER_VARIABLES.filter((name) => !values[name]);
    if (jobsOnly || missing.length < CLUSTER_VARIABLES.length)
      for (const name of missing)
        context.addIssue({ code: 'custom', path: [name], message: 'is needed to run Jobs' });
    const { CADRE_RUN_NAMESPACE: namespace, CADRE_RUNNER_IMAGE: runnerImage } = values;
    const { CADRE_RELAY_URL: relayUrl, CADRE_RUN_POD: pod, KUBECONFIG: kubeconfig } = values;
    if (!namespace || !runnerImage || !relayUrl) return { jobsOnly, cluster: undefined };
    return { jobsOnly, cluster: { namespace, runnerImage, relayUrl, pod, kubeconfig } };
  });
