import { clip, oneLine } from '@cadre/domain';
import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { STEPS } from './job-manifest.js';

export interface Trouble {
  /** `waiting` may pass. `lost` is nobody's fault. `killed` is the doing of the run's own steps. */
  readonly kind: 'waiting' | 'lost' | 'killed';
  readonly cause: string;
}

const HOPELESS_PULLS = ['ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];
const USUAL_WAITS = ['ContainerCreating', 'PodInitializing'];
/** The kubelet's words for a pod that passed a limit of its own, and not the node's. */
const OWN_STORAGE = /exceeds the (total )?limit|exceeded its local ephemeral storage limit/;

/** What keeps a run's pod from working, if anything does. */
export function troubleOf({ metadata, spec, status }: V1Pod): Trouble | undefined {
  if (!status) return undefined;
  const { reason, message, conditions = [] } = status;
  if (reason === 'Evicted' && OWN_STORAGE.test(message ?? ''))
    return trouble('killed', "the run's files passed its pod's limit", message);
  const disruption = conditions.find((each) => each.type === 'DisruptionTarget');
  if (reason === 'Evicted' || disruption?.status === 'True')
    return trouble('lost', "the run's pod was evicted", message ?? disruption?.message);
  if (metadata?.deletionTimestamp) return trouble('lost', "the run's pod was deleted");
  if (status.phase === 'Failed' && reason)
    return trouble('lost', `the run's pod failed (${reason})`, message);

  const unplaced = conditions.find((each) => each.type === 'PodScheduled');
  if (unplaced?.status === 'False')
    return trouble('waiting', "no node can take the run's pod", unplaced.message);
  const memory = spec?.containers.find(({ name }) => name === STEPS)?.resources?.limits?.memory;
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  // The steps' container ends when the runner does, so the runner's cause comes first.
  return containers
    .sort((a, b) => Number(a.name === STEPS) - Number(b.name === STEPS))
    .map((container) => troubleIn(container, memory))
    .find(Boolean);
}

function troubleIn({ name, image, state }: V1ContainerStatus, memory = ''): Trouble | undefined {
  const [waiting, terminated] = [state?.waiting, state?.terminated];
  if (waiting?.reason && HOPELESS_PULLS.includes(waiting.reason))
    return trouble('lost', `the image ${image} cannot be pulled`, waiting.message);
  if (waiting?.reason && !USUAL_WAITS.includes(waiting.reason))
    return trouble('waiting', `the container ${name} waits (${waiting.reason})`, waiting.message);
  if (!terminated?.exitCode) return undefined;

  const { reason = 'Error', exitCode, message } = terminated;
  if (name === STEPS && reason === 'OOMKilled')
    return trouble('killed', `the run ran out of memory: its pod's limit is ${memory}`);
  const kind = name === STEPS && reason === 'Error' ? 'killed' : 'lost';
  return trouble(
    kind,
    `the run's container ${name} ended (${reason}, status ${exitCode})`,
    message,
  );
}

function trouble(kind: Trouble['kind'], what: string, detail?: string): Trouble {
  return { kind, cause: detail ? `${what}: ${clip(oneLine(detail), 500)}` : what };
}
