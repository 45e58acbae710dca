import { Priority, type Fact } from '@cadre/contracts';
import { inTurn, type Ref } from '../aggregate.js';
import type { Issue } from '../issue/issue.js';
import { mayOverlap } from '../paths/index.js';
import { sourceNamed, type Workspace } from '../workspace/workspace.js';
import { evolveRepository, leaseOf, type Lease, type Repository } from './repository.js';

/** An issue that wants a lease or is done with one, and the workspace that it belongs to. */
export interface Leaseholder {
  readonly issue: Issue;
  readonly workspace: Workspace;
}

/** Brings the repository in line with what some issues want, in one decision. */
export function syncLeases(repository: Repository, holders: readonly Leaseholder[]): Fact[] {
  const decide = inTurn(evolveRepository);
  const changes = decide(
    repository,
    ...holders.map((holder) => (current: Repository) => changesFor(current, holder)),
  );
  return changes.length > 0 ? decide(repository, changes, grants) : [];
}

/**
 * The issue's state may be old by now: its ticket keeps it from freeing a newer lease, and a
 * needless grant is released when seen.
 */
function changesFor(repository: Repository, { issue, workspace }: Leaseholder): Fact[] {
  const { ticket, stage } = issue.lease;
  const entry = leaseOf(repository.held, issue) ?? leaseOf(repository.waiting, issue);
  if (entry && (entry.ticket > ticket || (entry.ticket === ticket && stage !== 'none'))) return [];

  const changes: Fact[] = [];
  if (entry)
    changes.push({ case: 'leaseReleased', value: { workspace: issue.workspace, issue: issue.id } });
  if (stage === 'wanted')
    changes.push({ case: 'leaseRequested', value: leaseFor(issue, workspace) });
  return changes;
}

function leaseFor(issue: Issue, workspace: Workspace): Lease {
  return {
    workspace: issue.workspace,
    issue: issue.id,
    ticket: issue.lease.ticket,
    paths: sourceNamed(workspace, issue.draft.source)?.exclusive ? [] : issue.draft.writePaths,
    priority: issue.draft.priority || Priority.NORMAL,
    filedMs: issue.filedAt,
  };
}

/** A waiter also yields to the waiters ahead of it, so that narrow leases cannot starve a wide one. */
function grants({ held, waiting }: Repository): Fact[] {
  const ahead = [...held];
  const granted: Fact[] = [];
  let wholeRepository = held.some(({ paths }) => paths.length === 0);
  for (const lease of waiting) {
    if (wholeRepository) break;
    if (!ahead.some((other) => mayOverlap(other.paths, lease.paths))) {
      granted.push({
        case: 'leaseGranted',
        value: { workspace: lease.workspace, issue: lease.issue },
      });
    }
    ahead.push(lease);
    wholeRepository = lease.paths.length === 0;
  }
  return granted;
}

const NAMED_OBSTACLES = 5;

/** The first few issues that stand between a waiter and its lease. Other workspaces' stay nameless. */
export function leaseObstacles({ held, waiting }: Repository, issue: Ref): string[] {
  const own = leaseOf(waiting, issue);
  const names = new Set<string>();
  for (const other of own ? [...held, ...waiting] : []) {
    if (other === own || names.size === NAMED_OBSTACLES) break;
    if (mayOverlap(other.paths, own?.paths ?? []))
      names.add(other.workspace === issue.workspace ? other.issue : 'another workspace');
  }
  return [...names];
}
