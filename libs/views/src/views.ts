import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import {
  IssueSchema,
  PlanSchema,
  Reason,
  SessionSchema,
  type Issue as IssueView,
  type Plan as PlanView,
  type Session as SessionView,
} from '@cadre/contracts';
import {
  asUser,
  childIds,
  distinct,
  epicOf,
  epicStanding,
  isFinished,
  nextCommand,
  nextReviewer,
  stillRequired,
  usageOf,
  waitsFor,
  type Child,
  type Issue,
  type Plan,
  type Session,
} from '@cadre/domain';

/** An issue as the API shows it. */
export function issueView(issue: Issue): IssueView {
  const { draft, gate, live, summons, waiting } = issue;
  // An issue on which a summoned member is about to answer does not wait for a person just yet.
  const busy = live !== undefined || summons !== undefined;
  const executing = waitsFor(issue, Reason.DEPENDENCY, Reason.LEASE, Reason.CAPACITY);
  return create(IssueSchema, {
    id: issue.id,
    title: draft.title,
    body: draft.body,
    status: issue.status,
    waiting: waiting && { ...waiting, needsPerson: waiting.needsPerson && !busy },
    next: nextCommand(issue.id, issue),
    source: draft.source,
    assignee: issue.assignee,
    actor: isFinished(issue)
      ? ''
      : (live?.member ?? nextReviewer(issue) ?? (executing ? issue.assignee : '')),
    reporter: issue.reporter,
    requesters: issue.requesters,
    parent: issue.parent,
    children: issue.adopted.map((child) => child.issue),
    action: issue.action,
    chat: issue.chat,
    labels: draft.labels,
    writePaths: draft.writePaths,
    check: draft.check,
    blockedBy: draft.blockedBy,
    priority: draft.priority,
    tier: draft.tier,
    risk: issue.risk,
    change: issue.change ?? issue.kept,
    reviews: [...issue.review.given],
    approvers: stillRequired(issue, gate.required ?? draft.approvers),
    decisions: [...gate.decisions],
    commit: issue.commit,
    pullRequest: issue.pullRequest,
    runs: [...issue.runs],
    comments: issue.comments.map(({ author, text, at }) => ({
      author,
      text,
      time: timestampFromMs(at),
    })),
    usage: usageOf(issue.runs),
    rounds: issue.rounds,
    reverts: issue.reverts,
    createTime: timestampFromMs(issue.filedAt),
    updateTime: timestampFromMs(issue.updatedAt),
  });
}

/** A plan as the root issue of its children. */
export function epicView(plan: Plan, children: readonly Child[]): IssueView {
  const standing = epicStanding(plan, children);
  const first = children.find(({ issue }) => issue === standing.waiting?.on[0]);
  return create(IssueSchema, {
    ...standing,
    id: plan.id,
    title: plan.title,
    body: plan.request,
    next: first ? nextCommand(first.issue, first) : nextCommand(plan.id, standing),
    assignee: plan.orchestrator,
    actor: plan.live?.member,
    reporter: asUser(plan.requester),
    children: childIds(plan),
    chat: plan.chat,
    runs: [...plan.runs],
    usage: usageOf(plan.runs),
    createTime: timestampFromMs(plan.requestedAt),
    updateTime: timestampFromMs(plan.updatedAt),
  });
}

/** Whether a plan has a line among the issues: as an epic, or while it waits for approval. */
export function isOnBoard(plan: Plan): boolean {
  return epicOf(plan) !== '' || waitsFor(epicStanding(plan, []), Reason.PLAN_APPROVAL);
}

export function planView(plan: Plan, children: readonly Child[]): PlanView {
  const { id, chat, request, stage, title, summary } = plan;
  const { status, waiting } = epicStanding(plan, children);
  // A plan that is about to report, or to say what waits, has not come to rest yet.
  const needsPerson =
    waiting?.reason === Reason.PLAN_APPROVAL || (plan.stalled && waiting?.needsPerson);
  return create(PlanSchema, {
    id,
    chat,
    request,
    stage,
    title,
    summary,
    status,
    needsPerson,
    issues: [...plan.issues],
    children: childIds(plan),
    runs: [...plan.runs],
  });
}

export function sessionView(member: string, session: Session | undefined): SessionView {
  if (!session) return create(SessionSchema, { member });
  const { live, held, delegation, runCount } = session;
  const errands = held.flatMap((each) =>
    each.errands.filter(({ end }) => !end).map(({ id }) => id),
  );
  return create(SessionSchema, {
    member,
    run: live?.id,
    briefs: held.map(({ brief }) => brief),
    waitingOn: [...delegation.pending],
    errands: distinct(errands),
    turns: runCount,
  });
}

/** What an epic waits for is in the inbox as its issues. */
export function belongsInInbox({ source, waiting }: IssueView): boolean {
  const isEpic = source === '';
  return waiting?.needsPerson === true && (!isEpic || waiting.reason === Reason.PLAN_APPROVAL);
}
