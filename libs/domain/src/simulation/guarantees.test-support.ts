import { Reason, RunKind, RunOutcome, Status, Verdict, type Fact } from '@cadre/contracts';
import { asMember, isUser } from '../actors.js';
import { issueAggregate as issues } from '../issue/aggregate.js';
import { isFinished, waitsFor, type Issue } from '../issue/issue.js';
import type { RunHistory } from '../runs/run-history.js';
import { valuesOf } from '../scenario.test-support.js';
import { sourceNamed } from '../workspace/workspace.js';
import type { Commit, World } from './world.test-support.js';

/** More than any issue needs, even with all the retries that people ask for. */
const ISSUE_COMMITS = 1_000;

export function insist(holds: unknown, guarantee: string, subject: { id: string }): void {
  if (!holds) throw new Error(`Broken: ${guarantee}\n${JSON.stringify(subject)}`);
}

/** What must hold after every commit. */
export function inspectCommit(world: World, commit: Commit): void {
  if (valuesOf(commit.facts, 'runClaimed').length > 0)
    insist(!(commit.before as Partial<RunHistory>).live, 'one run or turn at a time', commit.after);
  if (commit.kind !== 'issue') return;
  insist(commit.after.version < ISSUE_COMMITS, 'every loop ends', { id: commit.after.id });

  const { before, after: issue, facts } = commit as Commit<Issue>;
  insist(before.status !== Status.DONE || issue.status === Status.DONE, 'done is final', issue);
  insist(
    before.status !== Status.CANCELLED ||
      isFinished(issue) ||
      issue.reverts ||
      valuesOf(facts, 'issueRetried').length > 0,
    'only a retry reopens a cancelled issue',
    issue,
  );
  insist(
    isFinished(issue) ? !issue.live && !issue.summons : (issue.waiting ?? issue.live),
    'an issue runs, says why it waits, or is over',
    issue,
  );
  if (issue.lease.stage === 'held') leasesAreApart(world, issue);
  if (issue.live?.kind === RunKind.EXECUTE && !before.live) mayExecute(world, issue);
  if (issue.live && sourceNamed(world.workspace, issue.draft.source)?.localOnly)
    insist(issue.live.runtime === 'forge', 'a local-only source stays on the Forge', issue);
  const goesIn =
    issue.intents.length > before.intents.length ||
    (issue.status === Status.DONE && before.status !== Status.DONE);
  // An action whose outcome was unknown has been through its gate already.
  if (goesIn && issue.change && !(issue.action && waitsFor(before, Reason.QUESTION)))
    passedItsGates(world, issue);
}

function leasesAreApart(world: World, issue: Issue): void {
  const folders = ({ draft }: Issue): string[] =>
    draft.writePaths.length === 0 || sourceNamed(world.workspace, draft.source)?.exclusive
      ? ['src', 'db']
      : draft.writePaths.map((path) => path.replace(/\/.*/, ''));
  for (const other of world.all(issues)) {
    const rival =
      other.id !== issue.id &&
      other.repository === issue.repository &&
      other.lease.stage === 'held';
    insist(
      !rival || !folders(other).some((folder) => folders(issue).includes(folder)),
      'overlapping leases are never held together',
      issue,
    );
  }
}

function mayExecute(world: World, issue: Issue): void {
  insist(issue.lease.stage === 'held', 'an execution has its lease', issue);
  insist(issue.live?.member !== 'ceo', 'the orchestrator executes nothing', issue);
  for (const id of issue.draft.blockedBy)
    insist(world.load(issues, id).status === Status.DONE, 'only done releases a dependant', issue);

  const life = factsSince(world, issue, 'issueRetried');
  const claims = valuesOf(life, 'runClaimed');
  if (!claims.some(({ localFirst }) => localFirst)) return;
  const ended = valuesOf(life, 'runEnded').filter(({ outcome }) =>
    [RunOutcome.DONE, RunOutcome.FAILED, RunOutcome.BLOCKED].includes(outcome),
  );
  const premium = claims.filter(
    ({ id, kind, runtime }) =>
      kind === RunKind.EXECUTE &&
      runtime === 'premium' &&
      (id === issue.live?.id || ended.some((end) => end.id === id)),
  );
  insist(
    premium.length <= (world.workspace.config.premiumFallback ? 1 : 0),
    'one escalation at most, and none with premium_fallback off',
    issue,
  );
}

/** Judged from the facts since the change was captured, not from what the rules made of them. */
function passedItsGates(world: World, issue: Issue): void {
  const { config } = world.workspace;
  const facts = factsSince(world, issue, 'changeCaptured');
  const reviews = valuesOf(facts, 'reviewGiven').flatMap(({ review }) => review ?? []);
  const settledByPerson = reviews.some(({ reviewer }) => isUser(reviewer));
  const approvedBy = (member: string): boolean =>
    reviews.some(
      ({ reviewer, verdict, advice }) =>
        reviewer === asMember(member) && verdict === Verdict.APPROVE && !advice,
    );
  const asked = valuesOf(facts, 'reviewRequested');
  const reviewed =
    asked.every(({ members, person }) => !person && members.every(approvedBy)) &&
    reviews.length > 0;
  insist(settledByPerson || reviewed, 'every reviewer approved, or a person did', issue);
  insist(!issue.executors.some(approvedBy), 'nobody judges their own work', issue);

  const decisions = valuesOf(facts, 'decisionMade').flatMap(({ decision }) => decision ?? []);
  const latest = [...new Map(decisions.map((decision) => [decision.by, decision])).values()];
  const byRule =
    !issue.action && issue.change?.files.some(({ path }) => path.startsWith('db/'))
      ? config.approverRules.flatMap(({ approvers }) => approvers)
      : [];
  for (const approver of [
    ...(issue.action ? ['olga'] : config.approvers),
    ...issue.draft.approvers,
    ...byRule,
  ]) {
    if (issue.gate.removed.includes(approver)) continue;
    const voices = latest.filter(({ by, groups, inPlaceOf }) =>
      approver.startsWith('group:')
        ? groups.includes('leads')
        : [approver, `user:${approver}`].includes(by) || inPlaceOf.includes(approver),
    );
    const all = voices.every(
      ({ verdict, digest }) => verdict === Verdict.APPROVE && digest === issue.change?.digest,
    );
    insist(
      all && voices.length >= (approver.startsWith('group:') ? 2 : 1),
      `${approver} approved this digest`,
      issue,
    );
  }
}

function factsSince(world: World, { id }: Issue, kind: Fact['case']): Fact[] {
  const facts = world.history(issues, id).flatMap((commit) => commit.facts);
  return facts.slice(facts.findLastIndex((fact) => fact.case === kind) + 1);
}
