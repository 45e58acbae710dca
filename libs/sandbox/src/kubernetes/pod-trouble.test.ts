import type { V1ContainerState, V1Pod } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { troubleOf } from './pod-trouble.js';

const containers = (states: Record<string, V1ContainerState>): V1Pod => ({
  status: {
    containerStatuses: Object.entries(states).map(([name, state]) => ({
      ...{ name, state, image: 'shop', imageID: '' },
      ...{ ready: false, restartCount: 0 },
    })),
  },
});
const evicted = (message: string): V1Pod => ({
  status: { phase: 'Failed', reason: 'Evicted', message },
});
const ended = (reason: string, exitCode = 137) => ({ terminated: { reason, exitCode } });
const disruption = { type: 'DisruptionTarget', status: 'True', message: 'Preempted' };

test.each<[string, V1Pod, string | undefined]>([
  ['runs', containers({ runner: { running: {} }, steps: { running: {} } }), undefined],
  ['is being made', containers({ steps: { waiting: { reason: 'PodInitializing' } } }), undefined],
  ['failed one pull', containers({ steps: { waiting: { reason: 'ErrImagePull' } } }), 'waiting'],
  ['names no image', containers({ steps: { waiting: { reason: 'InvalidImageName' } } }), 'lost'],
  ['cannot start its steps', containers({ steps: ended('StartError', 128) }), 'lost'],
  ['has a step that used too much memory', containers({ steps: ended('OOMKilled') }), 'killed'],
  ['lost its runner', containers({ steps: ended('Error'), runner: ended('OOMKilled') }), 'lost'],
  [
    'filled its volume',
    evicted('Usage of EmptyDir volume "job" exceeds the limit "20Gi". '),
    'killed',
  ],
  [
    'passed its storage limit',
    evicted('Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. '),
    'killed',
  ],
  [
    'is on a full node',
    evicted(
      'The node was low on resource: ephemeral-storage. Container steps was using 2Gi, which exceeds its request of 0. ',
    ),
    'lost',
  ],
  [
    'was preempted',
    { status: { ...containers({ steps: ended('Error') }).status, conditions: [disruption] } },
    'lost',
  ],
  [
    'is being deleted',
    { ...containers({ steps: ended('Error') }), metadata: { deletionTimestamp: new Date(0) } },
    'lost',
  ],
  ['is on a node that shut down', { status: { phase: 'Failed', reason: 'Terminated' } }, 'lost'],
])('a pod that %s', (_, pod, kind) => {
  expect(troubleOf(pod)?.kind).toBe(kind);
});
