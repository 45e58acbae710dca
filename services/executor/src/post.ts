import { isArchived } from '@cadre/agents';
import { Bus } from '@cadre/bus';
import { RouterService } from '@cadre/contracts';
import {
  bareName,
  chatAggregate,
  endErrand,
  isLocalOnly,
  isPlanId,
  isSessionId,
  issueAggregate,
  markDelivered,
  markHandedOut,
  markPosted,
  planAggregate,
  receiveBrief,
  sessionAggregate,
  sourceNamed,
  takeReport,
  undeliveredBriefs,
  wakeIssue,
  wakePlan,
  type Aggregate,
  type DelegateReport,
  type Delegation,
  type Issue,
  type Session,
  type Stamp,
} from '@cadre/domain';
import { EventLog, sessionRef, type Cause } from '@cadre/event-log';
import { Injectable } from '@nestjs/common';

/**
 * Carries briefs to sessions and reports back. Each item waits in its sender's state until it is
 * marked as delivered, and its receiver takes it only once, so any step may be repeated.
 */
@Injectable()
export class Post {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
  ) {}

  async deliverBriefs<State extends Stamp & { delegation: Delegation }>(
    aggregate: Aggregate<State>,
    sender: State,
    cause: Cause,
  ): Promise<void> {
    const { workspace } = sender;
    const briefs = undeliveredBriefs(sender.delegation);
    if (briefs.length === 0) return;
    const chat = briefs[0]?.anchor?.chat;
    if (chat && aggregate.kind === 'plan')
      await this.log.change(chatAggregate, { workspace, id: chat }, cause, markHandedOut);
    for (const member of new Set(briefs.map(({ to }) => to))) {
      // Briefs that were sent together arrive together.
      const own = briefs.filter(({ to }) => to === member);
      await this.log.ensure(sessionAggregate, sessionRef(workspace, member), cause, (session) =>
        own.flatMap((brief) => receiveBrief(session, brief)),
      );
    }
    await this.log.change(aggregate, sender, cause, ({ delegation }) =>
      markDelivered(delegation, briefs),
    );
  }

  async emptyOutbox(session: Session, cause: Cause): Promise<void> {
    const { workspace, unfiled, outbox } = session;
    await this.deliverBriefs(sessionAggregate, session, cause);
    if (unfiled.length + outbox.length === 0) return;
    for (const errand of unfiled)
      await this.bus.call(RouterService.method.fileErrand, {
        workspace,
        cause: cause.cause,
        errand,
      });
    for (const report of outbox) await this.deliverReport(workspace, report, cause);
    await this.log.change(sessionAggregate, session, cause, (current) =>
      markPosted(current, session),
    );
  }

  async reportErrand(errand: Issue, cause: Cause): Promise<void> {
    if (errand.serves.length === 0) return;
    const workspace = await this.log.workspace(errand.workspace);
    // A source that has left the config may have been local only.
    const localOnly = sourceNamed(workspace, errand.draft.source)?.localOnly ?? true;
    const ref = sessionRef(errand.workspace, bareName(errand.reporter));
    await this.log.change(sessionAggregate, ref, cause, (session) => {
      const served = session.held.filter(({ brief }) => errand.serves.includes(brief.id));
      const leaks = localOnly && served.some((held) => !isLocalOnly([held]));
      return endErrand(session, leaks ? { ...errand, note: '' } : errand);
    });
  }

  private async deliverReport(
    workspace: string,
    report: DelegateReport,
    cause: Cause,
  ): Promise<unknown> {
    const ref = { workspace, id: report.sender };
    if (isSessionId(ref.id))
      return this.log.change(sessionAggregate, ref, cause, ({ delegation }) =>
        takeReport(delegation, report),
      );
    const { chat } = isPlanId(ref.id)
      ? await this.log.load(planAggregate, ref)
      : await this.log.load(issueAggregate, ref);
    const archived = await isArchived(this.log, workspace, chat);
    if (isPlanId(ref.id))
      return this.log.change(planAggregate, ref, cause, (plan) => wakePlan(plan, report, archived));
    return this.log.change(issueAggregate, ref, cause, (issue) =>
      wakeIssue(issue, report, archived),
    );
  }
}
