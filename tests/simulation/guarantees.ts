import { nameOf, Reason, RunKind, RunOutcome, Status, Verdict } from '@cadre/contracts';
import type { Commit, Fact } from '@cadre/contracts';
import { changedPaths } from '@cadre/domain';
import { factsOf } from '@cadre/event-log';
import { filesOf, type MemorySource } from '@cadre/testing';
import { LogAudit } from '../support/log-audit.js';
import type { Replica } from './replica.js';
import type { World } from './world.js';

/** Adds to the log's audit what only the world can see: who wrote, what ran and what was pushed. */
export class Guarantees extends LogAudit {
  private readonly claimants = new Map<string, Replica>();
  /** How often each thing may still start, by the log. */
  private readonly allowed = new Map<string, number>();

  constructor(private readonly world: World) {
    super();
  }

  committed(writer: Replica, commit: Commit) {
    const { aggregateId: id } = commit;
    const facts = factsOf(commit);
    this.world.trace?.(`${writer.name} ${id} v${commit.version}: ${facts.map(describe).join(' ')}`);
    this.observe(commit);

    const issue = this.states.issues.get(id);
    for (const { case: type, value } of facts) {
      if (type === 'runClaimed') this.claimants.set(value.id, writer);
      if (type === 'runClaimed' && value.kind === RunKind.EXECUTE)
        this.allow(`an execution of ${id}`, 1);
      if (type === 'landingIntended' && issue?.action) this.allow('the action', 1);
      if (type !== 'runEnded') continue;
      const byAnyone = [RunOutcome.CANCELLED, RunOutcome.INTERRUPTED].includes(value.outcome);
      if (!byAnyone && value.record && this.claimants.get(value.id) !== writer)
        this.broken(`${value.id} got its result from a worker that had not claimed it`);
    }
    if (issue?.status === Status.DONE && changedPaths(issue).length > 0) {
      const source = this.world.sources[issue.draft.source as 'api' | 'web'];
      if (!source.history().includes(issue.commit))
        this.broken(`${id} is done, but no commit of its own is on the branch`);
    }
  }

  started(what: string) {
    if (this.allow(what, -1) < 0) this.broken(`${what} started more often than the log says`);
  }

  /** Called after every push, with the commits that the branch held before it. */
  pushed(source: MemorySource, before: string[]) {
    const history = source.history();
    if (!before.every((commit) => history.includes(commit)))
      this.broken(`a push to ${source.identity} dropped a commit`);
    for (const commit of history.filter((each) => !before.includes(each))) {
      const { message, tree } = source.read(commit);
      const issue = this.states.issues.get(/^Issue: (.*)/m.exec(message)?.[1] ?? '')!;
      const { id, change, gate } = issue;
      this.world.trace?.(`${id} is pushed`);
      this.once(`${id} landed`);
      if (!issue.intents.includes(commit)) this.broken(`${id} landed with no open intent`);
      const approved = (gate.required ?? ['nobody']).every((approver) =>
        gate.decisions.some(
          ({ by, inPlaceOf, verdict, digest }) =>
            (by.endsWith(approver) || inPlaceOf.includes(approver)) &&
            verdict === Verdict.APPROVE &&
            digest === change?.digest,
        ),
      );
      const same = (path: string) => filesOf(tree)[path] === filesOf(change!.tree)[path];
      if (!approved || !changedPaths(issue).every(same))
        this.broken(`what landed for ${id} is not what was approved`);
    }
  }

  private allow(what: string, more: number) {
    const left = (this.allowed.get(what) ?? 0) + more;
    this.allowed.set(what, left);
    return left;
  }
}

function describe({ case: type, value }: Fact) {
  if (type === 'issueMoved')
    return `[${nameOf(Status, value.status)} ${nameOf(Reason, value.waiting?.reason ?? 0)}]`;
  return type === 'runEnded' ? `runEnded(${nameOf(RunOutcome, value.outcome)})` : type;
}
