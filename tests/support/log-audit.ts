import {
  MessageKind,
  nameOf,
  PlanStage,
  Reason,
  RunOutcome,
  Status,
  type Commit,
  type Fact,
} from '@cadre/contracts';
import { childIds, isFinished, isTerminal, type Issue } from '@cadre/domain';
import { factsOf } from '@cadre/event-log';
import { States } from './states.js';

/** Checks the guarantees that the log alone can show, commit by commit. Titles must be unique. */
export class LogAudit {
  readonly states = new States();
  readonly violations: string[] = [];
  private readonly seen = new Set<string>();

  broken(what: string) {
    this.violations.push(what);
  }

  observe(commit: Commit) {
    const id = commit.aggregateId;
    for (const fact of factsOf(commit)) this.check(id, fact);
    this.states.fold(commit);
    const issue = this.states.issues.get(id);
    if (issue && isTerminal(issue)) this.seen.add(`${id} ended`);
    if (issue?.lease.stage === 'held') this.checkLease(issue);
  }

  /** What has yet to come to its end. */
  unsettled() {
    const { issues, plans, sessions, repositories } = this.states;
    const open: string[] = [];
    for (const issue of issues.values()) {
      const { id, status, waiting, delegation } = issue;
      if (!isFinished(issue))
        open.push(`${id} is ${nameOf(Status, status)} ${nameOf(Reason, waiting?.reason ?? 0)}`);
      if (status === Status.DONE && !this.seen.has(`${id} was announced as done`))
        open.push(`nobody was told that ${id} is done`);
      if (delegation.pending.length > 0) open.push(`${id} is owed a report`);
    }
    for (const plan of plans.values()) {
      const closed = [PlanStage.REFUSED, PlanStage.FAILED].includes(plan.stage);
      if (!closed && !this.seen.has(`${plan.id} was reported`))
        open.push(`${plan.id} has no report`);
      for (const id of childIds(plan)) if (!issues.has(id)) open.push(`${id} was not filed`);
    }
    for (const { id, held, outbox } of sessions.values())
      if (held.length + outbox.length > 0) open.push(`${id} holds a brief or a report`);
    for (const { held, waiting } of repositories.values())
      for (const { issue } of [...held, ...waiting]) open.push(`${issue} still has a lease`);
    return open;
  }

  protected once(what: string) {
    if (this.seen.has(what)) this.broken(`${what} twice`);
    this.seen.add(what);
  }

  private check(id: string, { case: type, value }: Fact) {
    const { issues, plans, sessions } = this.states;
    const live = (issues.get(id) ?? plans.get(id) ?? sessions.get(id))?.live;
    switch (type) {
      case 'runClaimed':
        if (live) this.broken(`${value.id} was claimed while ${live.id} was live`);
        return this.once(`${value.id} was claimed`);
      case 'runEnded':
        if (value.outcome === RunOutcome.FAILED && !value.summary.includes(ON_PURPOSE))
          this.broken(`${value.id} was charged for a fault: ${value.summary}`);
        return this.once(`${value.id} was recorded`);
      case 'issueFiled':
        return this.once(`${value.action ? id : value.draft?.title} was filed`);
      case 'issueMoved':
        if (value.waiting?.reason === Reason.SOURCE_BROKEN)
          this.broken(`the source of ${id} was blamed for a fault: ${value.note}`);
        return;
      case 'issueLanded':
        return this.once(`${id} was recorded as landed`);
      case 'requestMade':
        return this.once(`"${value.text}" was asked`);
      case 'planProposed':
        return this.once(`${id} was planned`);
      case 'planClosed':
        for (const child of childIds(plans.get(id)!))
          if (!this.seen.has(`${child} ended`)) this.broken(`${id} closed before ${child} ended`);
        return;
      case 'briefReceived':
        return this.once(`${value.brief?.id} was received`);
      case 'reportReceived':
        return value.report?.briefs.forEach((brief) => this.once(`${brief} was answered`));
      case 'messagePosted':
        if (value.kind === MessageKind.REPORT) this.once(`${value.plan} was reported`);
        else if (value.kind === MessageKind.NOTICE && /^\S+ ".*" is done\./.test(value.text))
          this.once(`${value.issue} was announced as done`);
    }
  }

  /** The write paths of these tests are whole file names. */
  private checkLease({ id, repository, draft, blockers }: Issue) {
    if (blockers.length > 0) this.broken(`${id} has a lease before its blockers are done`);
    for (const other of this.states.issues.values()) {
      if (other.id === id || other.repository !== repository || other.lease.stage !== 'held')
        continue;
      const [own, theirs] = [draft.writePaths, other.draft.writePaths];
      if (own.length === 0 || theirs.length === 0 || own.some((path) => theirs.includes(path)))
        this.broken(`${id} and ${other.id} hold leases that overlap`);
    }
  }
}

/** Marks a failure that is the agent's own. */
export const ON_PURPOSE = 'on purpose';
