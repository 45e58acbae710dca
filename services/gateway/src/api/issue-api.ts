import { Past } from '@cadre/audit';
import { Bus } from '@cadre/bus';
import {
  ApprovalService,
  IntegratorService,
  Reason,
  RouterService,
  Status,
  Verdict,
  type ApproveIssueRequest,
  type CancelIssueRequest,
  type CommentOnIssueRequest,
  type CountIssuesRequest,
  type CreateIssueRequest,
  type DropBlockerRequest,
  type GetInboxRequest,
  type GetIssueRequest,
  type Issue as IssueView,
  type IssueService,
  type ListIssuesRequest,
  type RejectIssueRequest,
  type RemoveApproverRequest,
  type RetryIssueRequest,
  type StartIssueRequest,
  type UndoIssueRequest,
} from '@cadre/contracts';
import {
  cancel,
  cancelPlan,
  comment,
  dropBlocker,
  isPlanId,
  issueAggregate,
  listed,
  planAggregate,
  Refusal,
  removeApprover,
  retry,
  start,
  waitsFor,
  wrongState,
  type Decide,
  type Issue,
  type Ref,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { issueView } from '@cadre/views';
import { Injectable } from '@nestjs/common';
import { Board } from '../board.js';
import { IssueLists } from '../issue-lists.js';
import type { Answering, Api, Reply } from './api.js';

type Service = typeof IssueService;
type Shown = Promise<{ issue: IssueView }>;

const REVERT_MS = 10 * 60_000;

@Injectable()
export class IssueApi implements Api<Service> {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly board: Board,
    private readonly lists: IssueLists,
  ) {}

  async createIssue(
    { workspace, draft }: CreateIssueRequest,
    { origin, signal }: Answering,
  ): Shown {
    const { id, issue } = await this.bus.call(
      RouterService.method.fileIssue,
      {
        workspace,
        draft,
        origin,
      },
      { signal },
    );
    return this.show({ workspace, id }, issue);
  }

  getIssue(request: GetIssueRequest): Shown {
    return this.show(request);
  }

  listIssues(request: ListIssuesRequest, call: Answering): Reply<Service, 'listIssues'> {
    return this.lists.page(request, call);
  }

  countIssues(request: CountIssuesRequest, call: Answering): Reply<Service, 'countIssues'> {
    return this.lists.counts(request, call);
  }

  getInbox(request: GetInboxRequest, call: Answering): Reply<Service, 'getInbox'> {
    return this.lists.inbox(request, call);
  }

  startIssue(request: StartIssueRequest, call: Answering): Shown {
    return this.steer(request, call, start, ({ status }) => status === Status.BACKLOG);
  }

  retryIssue(request: RetryIssueRequest, call: Answering): Shown {
    const isStuck = (issue: Issue): boolean =>
      issue.status === Status.BLOCKED && !waitsFor(issue, Reason.BLOCKER_FAILED);
    return this.steer(
      request,
      call,
      (issue) => retry(issue, call.actor, request.guidance),
      isStuck,
    );
  }

  async cancelIssue(request: CancelIssueRequest, call: Answering): Shown {
    if (!isPlanId(request.id))
      return this.steer(request, call, (issue) => cancel(issue, call.actor, request.reason));
    const plan = await this.log.change(planAggregate, request, call, (current) =>
      cancelPlan(current, call.actor, request.reason),
    );
    await this.board.cancelErrands(plan, call);
    await this.board.routeNow(request, call);
    return this.show(request);
  }

  async commentOnIssue(request: CommentOnIssueRequest, call: Answering): Shown {
    const workspace = await this.log.workspace(request.workspace);
    return this.steer(request, call, (issue) =>
      comment(issue, workspace, call.actor, request.text),
    );
  }

  dropBlocker(request: DropBlockerRequest, call: Answering): Shown {
    return this.steer(request, call, (issue) => dropBlocker(issue, request.blocker));
  }

  async removeApprover(request: RemoveApproverRequest, call: Answering): Shown {
    const workspace = await this.log.workspace(request.workspace);
    return this.steer(request, call, (issue) => removeApprover(issue, workspace, request.approver));
  }

  approveIssue({ workspace, id, digest }: ApproveIssueRequest, call: Answering): Shown {
    return this.decide({ workspace, id, digest, verdict: Verdict.APPROVE, reason: '' }, call);
  }

  rejectIssue({ workspace, id, digest, reason }: RejectIssueRequest, call: Answering): Shown {
    return this.decide({ workspace, id, digest, verdict: Verdict.REJECT, reason }, call);
  }

  async undoIssue({ workspace, id }: UndoIssueRequest, call: Answering): Shown {
    await this.refuseEpic({ workspace, id });
    const issue = await this.log.change(issueAggregate, { workspace, id }, call, (current) =>
      current.status === Status.DONE ? [] : cancel(current, call.actor, 'undone before it landed'),
    );
    if (issue.status !== Status.DONE) return { issue: issueView(issue) };
    const revert = await this.bus.call(
      IntegratorService.method.fileRevert,
      { workspace, id, origin: call.origin },
      { timeoutMs: REVERT_MS, signal: call.signal },
    );
    return this.show({ workspace, id: revert.id });
  }

  private async decide(
    decision: Ref & { digest: string; verdict: Verdict; reason: string },
    call: Answering,
  ): Shown {
    await this.refuseEpic(decision);
    const { issue } = await this.bus.call(
      ApprovalService.method.decide,
      { ...decision, origin: call.origin },
      call,
    );
    return this.show(decision, issue);
  }

  /** Applies a rule to an issue, or to those issues of an epic that `inEpic` picks. */
  private async steer(
    ref: Ref,
    call: Answering,
    rule: Decide<Issue>,
    inEpic?: (issue: Issue) => boolean,
  ): Shown {
    if (!inEpic) await this.refuseEpic(ref);
    const targets: Ref[] =
      inEpic && isPlanId(ref.id)
        ? (await this.board.childrenOf(await this.log.load(planAggregate, ref))).filter(inEpic)
        : [ref];
    if (targets.length === 0 && !(await this.isRepeated(ref, call)))
      throw wrongState(await this.board.issue(ref), 'that applies to none of its issues');
    for (const target of targets) {
      const { dependants, blockers } = await this.log.change(issueAggregate, target, call, rule);
      if (dependants.length + blockers.length > 0) await this.board.routeNow(target, call);
    }
    return this.show(ref);
  }

  /** A command on an epic is recorded in the issues that it moved. */
  private async isRepeated(
    { workspace, id }: Ref,
    { idempotencyKey }: Answering,
  ): Promise<boolean> {
    const story = await new Past(this.log.store, workspace, {
      position: Infinity,
      time: Infinity,
    }).story(id);
    return story.some(({ commit }) => commit.idempotencyKey === idempotencyKey);
  }

  private async refuseEpic(ref: Ref): Promise<void> {
    if (!isPlanId(ref.id)) return;
    const { children } = await this.board.issue(ref);
    const instead =
      children.length > 0
        ? `name one of its issues: ${listed(children)}`
        : `see \`cadre plan show ${ref.id}\``;
    throw new Refusal(
      'wrong_state',
      `${ref.id} is a plan, which has no change of its own; ${instead}`,
    );
  }

  /** A service that has just changed the issue gives its view, which spares a read. */
  private async show(ref: Ref, given?: IssueView): Shown {
    if (given) await this.board.explain(ref.workspace, [given]);
    return { issue: given ?? (await this.board.issue(ref)) };
  }
}
