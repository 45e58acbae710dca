import type { Checkpoint, Plain } from '@cadre/contracts';
import type { Aggregate, Ref, Stamp } from '../aggregate.js';

/** A workspace's checkpoints and erasures. */
export interface Trail extends Stamp {
  readonly last?: Plain<Checkpoint> | undefined;
}

export const trailAggregate: Aggregate<Trail> = {
  kind: 'trail',
  initial: (stamp) => stamp,
  evolve: (trail, fact) =>
    fact.case === 'checkpointSigned' ? { ...trail, last: fact.value.checkpoint } : trail,
};

export function trailRef(workspace: string): Ref {
  return { workspace, id: 'audit' };
}
