import { Reason, Status } from '@cadre/contracts';
import {
  CADRE,
  cancel,
  findOwner,
  followBlockers,
  issueAggregate,
  linkDependant,
  mayCancel,
  repositoryAggregate,
  syncLeases,
  takeLease,
  waitsFor,
  waitsOnBlockers,
  type Issue,
  type Lease,
  type Leaseholder,
  type Ref,
  type Repository,
} from '@cadre/domain';
import { EventLog, repositoryRef, Rounds, type Cause } from '@cadre/event-log';
import { Injectable } from '@nestjs/common';
import { Workloads } from './workloads.js';

/** Takes an issue as far as its blockers, its owner and its lease allow. It works from state alone. */
@Injectable()
export class Routing {
  /** A repository takes one commit at a time, so each carries all the issues that have come since the last. */
  private readonly leases = new Rounds<Leaseholder & { cause: Cause }, Repository>((holders) => {
    const [{ issue, cause }] = holders;
    return this.log.ensure(repositoryAggregate, repositoryRef(issue.repository), cause, (current) =>
      syncLeases(current, holders),
    );
  });

  constructor(
    private readonly log: EventLog,
    private readonly workloads: Workloads,
  ) {}

  async route(ref: Ref, cause: Cause): Promise<void> {
    let issue = await this.followBlockers(await this.log.asOf(issueAggregate, ref), cause);
    issue = await this.findOwner(issue, cause);
    await this.syncLease(issue, cause);
    await this.cancelErrands(issue, cause);
    for (const id of issue.dependants) {
      await this.followBlockers(
        await this.log.load(issueAggregate, { workspace: ref.workspace, id }),
        cause,
      );
    }
  }

  /** Gives a lease to its issue, or back to the repository if the issue has moved on. */
  async handOver({ workspace, issue: id, ticket }: Lease, cause: Cause): Promise<void> {
    const issue = await this.log.change(issueAggregate, { workspace, id }, cause, (current) =>
      takeLease(current, ticket),
    );
    await this.syncLease(issue, cause);
  }

  /** What members filed for an issue is cancelled with it, unless it serves another brief too. */
  async cancelErrands(issue: Issue, { cause }: Cause): Promise<void> {
    const { workspace, id, status, adopted, lease } = issue;
    // Once for each life of the issue, so that a person can still retry one of them.
    const once = { cause, idempotencyKey: `${id} ${lease.ticket} cancelled` };
    for (const child of status === Status.CANCELLED ? adopted : []) {
      await this.log.change(issueAggregate, { workspace, id: child.issue }, once, (errand) =>
        mayCancel(errand) && errand.serves.length <= 1
          ? cancel(errand, CADRE, `it was filed for ${id}, which is cancelled`)
          : [],
      );
    }
  }

  /** The link is recorded in the blocker as its status is read, so no change of that status is missed. */
  private async followBlockers(issue: Issue, cause: Cause): Promise<Issue> {
    if (!waitsOnBlockers(issue)) return issue;
    const blockers = await Promise.all(
      issue.blockers.map((id) =>
        this.log.change(issueAggregate, { workspace: issue.workspace, id }, cause, (blocker) =>
          linkDependant(blocker, issue.id),
        ),
      ),
    );
    return this.log.change(issueAggregate, issue, cause, (current) =>
      followBlockers(current, blockers),
    );
  }

  private async findOwner(issue: Issue, cause: Cause): Promise<Issue> {
    if (!waitsFor(issue, Reason.NO_OWNER)) return issue;
    const workspace = await this.log.workspace(issue.workspace);
    const workload = await this.workloads.forChoosing(
      { assignee: '', source: issue.draft.source },
      workspace,
    );
    return this.log.change(issueAggregate, issue, cause, (current) =>
      findOwner(current, workspace, workload),
    );
  }

  private async syncLease(issue: Issue, cause: Cause): Promise<void> {
    if (issue.lease.ticket === 0 || issue.lease.stage === 'held') return;
    const workspace = await this.log.workspace(issue.workspace);
    await this.leases.join(issue.repository, { issue, workspace, cause });
  }
}
