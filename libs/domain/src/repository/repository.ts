import type { Fact, LeaseRequested, Plain } from '@cadre/contracts';
import type { Aggregate, Ref, Stamp } from '../aggregate.js';

export type Lease = Plain<LeaseRequested>;

/** The leases and the landing turn of one repository, across replicas and workspaces. */
export interface Repository extends Stamp {
  readonly held: readonly Lease[];
  /** By priority, then age. */
  readonly waiting: readonly Lease[];
  /** The integrator whose turn it is. Empty for none. */
  readonly lander: string;
}

export const repositoryAggregate: Aggregate<Repository> = {
  kind: 'repository',
  initial: (stamp) => ({ ...stamp, held: [], waiting: [], lander: '' }),
  evolve: evolveRepository,
  listeners: (_, facts) => (facts.some((fact) => fact.case === 'leaseGranted') ? ['router'] : []),
};

/** The leases that these facts granted, and that are still held. */
export function grantedBy(facts: readonly Fact[], { held }: Repository): Lease[] {
  return facts.flatMap(({ case: type, value }) =>
    type === 'leaseGranted'
      ? (leaseOf(held, { workspace: value.workspace, id: value.issue }) ?? [])
      : [],
  );
}

export function leaseOf(leases: readonly Lease[], issue: Ref): Lease | undefined {
  return leases.find((lease) => lease.issue === issue.id && lease.workspace === issue.workspace);
}

export function evolveRepository(repository: Repository, { case: type, value }: Fact): Repository {
  const { held, waiting } = repository;
  switch (type) {
    case 'leaseRequested': {
      const ahead = waiting.findLastIndex(
        (other) =>
          other.priority > value.priority ||
          (other.priority === value.priority && other.filedMs <= value.filedMs),
      );
      return { ...repository, waiting: waiting.toSpliced(ahead + 1, 0, value) };
    }
    case 'leaseGranted': {
      const lease = leaseOf(waiting, { workspace: value.workspace, id: value.issue });
      return lease
        ? {
            ...repository,
            held: [...held, lease],
            waiting: waiting.filter((other) => other !== lease),
          }
        : repository;
    }
    case 'leaseReleased': {
      const isOther = (lease: Lease): boolean =>
        lease.issue !== value.issue || lease.workspace !== value.workspace;
      return { ...repository, held: held.filter(isOther), waiting: waiting.filter(isOther) };
    }
    case 'landingTurnTaken':
      return { ...repository, lander: value.worker };
    default:
      return repository;
  }
}
