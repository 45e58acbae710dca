/* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment, @typescript-eslint/no-misused-spread -- the client's classes are only shapes */
import type { V1Container, V1Job } from '@kubernetes/client-node';
import { RUNNER_SCRIPT, SHARED, STEPS_COMMAND, VOLUME } from '../pod/layout.js';
import type { Cluster } from './variables.js';

export const STEPS = 'steps';
export const TOKEN_KEY = 'token';

/** `nobody`, whom nearly every image knows by name. */
const USER = 65_534;
const LIMITS = { cpu: '2', memory: '4Gi', 'ephemeral-storage': '20Gi' };
const LITTLE = { cpu: '50m', memory: '128Mi', 'ephemeral-storage': '256Mi' };
const KEPT_SECONDS = 60;

/**
 * The Job of one run, whose token is in the Secret of the same name. The runner and the steps have
 * a container each, so that a step sees neither the token nor what judges its files.
 */
export function jobManifest(
  name: string,
  image: string,
  { runnerImage, relayUrl, pod }: Cluster,
): V1Job {
  const limits = { ...LIMITS, ...pod.resources?.limits };
  const { cpu, memory, 'ephemeral-storage': storage } = limits;
  // With all of its memory set aside, a step is killed only for passing its own limit.
  const requests = { ...LITTLE, memory, ...pod.resources?.requests };
  const container = {
    imagePullPolicy: pod.imagePullPolicy,
    workingDir: '/',
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
  };
  const runner = (name: string, ...args: string[]): V1Container => ({
    ...container,
    name,
    image: runnerImage,
    command: ['node', RUNNER_SCRIPT, ...args],
    resources: { requests: LITTLE, limits: { cpu, memory, 'ephemeral-storage': storage } },
    volumeMounts: [{ name: 'job', mountPath: VOLUME }],
  });
  const labels = { ...pod.labels, 'app.kubernetes.io/component': 'run' };
  return {
    metadata: { name, labels },
    spec: {
      backoffLimit: 0,
      activeDeadlineSeconds: pod.deadlineSeconds,
      ttlSecondsAfterFinished: KEPT_SECONDS,
      template: {
        metadata: { labels, annotations: pod.annotations },
        spec: {
          restartPolicy: 'Never',
          terminationGracePeriodSeconds: 1,
          automountServiceAccountToken: false,
          enableServiceLinks: false,
          // The relay is named by address, and the proxy looks up every other name.
          dnsPolicy: 'None',
          dnsConfig: { nameservers: ['127.0.0.1'] },
          serviceAccountName: pod.serviceAccountName || undefined,
          runtimeClassName: pod.runtimeClassName || undefined,
          nodeSelector: pod.nodeSelector,
          tolerations: pod.tolerations,
          imagePullSecrets: pod.imagePullSecrets,
          securityContext: {
            runAsNonRoot: true,
            runAsUser: USER,
            runAsGroup: USER,
            seccompProfile: { type: 'RuntimeDefault' },
          },
          volumes: [{ name: 'job', emptyDir: { sizeLimit: storage } }],
          initContainers: [runner('install', 'install')],
          containers: [
            {
              ...runner('runner', 'serve', relayUrl, String(pod.patienceSeconds * 1_000)),
              env: [
                { name: 'CADRE_RUN_TOKEN', valueFrom: { secretKeyRef: { name, key: TOKEN_KEY } } },
                { name: 'CADRE_POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
              ],
            },
            {
              ...container,
              name: STEPS,
              image,
              command: STEPS_COMMAND,
              env: ['NODE_OPTIONS', 'LD_PRELOAD'].map((name) => ({ name, value: '' })),
              resources: { requests, limits },
              volumeMounts: SHARED.map((folder) => ({ name: 'job', ...folder })),
            },
          ],
        },
      },
    },
  };
}
