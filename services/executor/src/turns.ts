import {
  BoardTools,
  delegatedIn,
  delegationFacts,
  draftOf,
  type BriefFacts,
  type Performed,
  type Report,
  type RunSession,
  type Task,
  type Trade,
} from '@cadre/agents';
import { BlobStore } from '@cadre/bus';
import {
  batchOf,
  claimTurn,
  clip,
  delegatesOf,
  finishTurn,
  homeSource,
  isLocalOnly,
  nextBatch,
  sessionAggregate,
  sourceNamed,
  type Brief,
  type HeldBrief,
  type Session,
  type Turn,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { importChange } from '@cadre/platform';
import type { CheckoutSpec } from '@cadre/sandbox';
import { Injectable } from '@nestjs/common';

const DIFF_CHARACTERS = 100_000;

/** A turn of a member's session: all its ready briefs together, in a checkout that is then thrown away. */
@Injectable()
export class Turns implements Trade<Session, Turn> {
  readonly aggregate = sessionAggregate;
  readonly claim = claimTurn;
  readonly finish = finishTurn;

  constructor(
    private readonly log: EventLog,
    private readonly mirrors: Mirrors,
    private readonly blobs: BlobStore,
    private readonly board: BoardTools,
  ) {}

  owns(): boolean {
    return true;
  }

  isDue(session: Session): boolean {
    return nextBatch(session).length > 0;
  }

  chatOf(session: Session): string {
    return batchOf(session)[0]?.brief.anchor?.chat ?? '';
  }

  async perform(state: Session, session: RunSession): Promise<Performed<Turn>> {
    const batch = batchOf(state);
    const checkout = await this.checkoutFor(batch, session);
    await using job = await session.openJob(checkout);
    const said = await session.ask({
      task: await this.taskOf(state, batch, session),
      job,
      tools: this.board.reading(session),
      hasCheckout: checkout !== undefined,
    });
    return { ending: 'cause' in said ? said : await this.turnOf(said, state) };
  }

  private async taskOf(
    state: Session,
    batch: HeldBrief[],
    { workspace, run }: RunSession,
  ): Promise<Task> {
    // What came from a local-only source is shown only to the turns that are local for that reason.
    const local = isLocalOnly(batch);
    const held = state.held.filter(
      (each) => !batch.includes(each) && (local || !isLocalOnly([each])),
    );
    const room = Math.floor(DIFF_CHARACTERS / batch.length);
    const factsOf = ({ id, from, text, anchor }: Brief, diff = ''): BriefFacts => ({
      id,
      from,
      text,
      issue: anchor?.issue ?? '',
      diff: clip(diff, room),
    });
    return {
      kind: 'brief',
      briefs: await Promise.all(
        batch.map(async ({ brief }) =>
          factsOf(brief, await this.blobs.text(state.workspace, brief.work?.diffBlob ?? '')),
        ),
      ),
      held: held.map(({ brief }) => factsOf(brief)),
      memory: state.memory
        .filter(({ localOnly }) => local || !localOnly)
        .map(({ author, text }) => ({ author, text })),
      actions: workspace.config.actions
        .filter(({ members }) => members.includes(run.member))
        .map(({ name, source, command }) => ({ name, source, command })),
      sources: workspace.config.sources.map(({ name }) => name),
      ...delegationFacts(
        unique(batch.flatMap(({ reports }) => reports)),
        unique(batch.flatMap(({ refusals }) => refusals)),
        delegatesOf(state.delegation, run.member),
      ),
    };
  }

  /** The member's own source, with the sender's work on top where that is the same source. */
  private async checkoutFor(
    batch: HeldBrief[],
    { workspace, run }: RunSession,
  ): Promise<CheckoutSpec | undefined> {
    const first = batch[0]?.brief;
    const source = sourceNamed(workspace, homeSource(workspace, run.member, first?.anchor));
    if (!source || (source.localOnly && !isLocalOnly(batch))) return undefined;
    const mirror = await this.mirrors.open(source);
    const work =
      batch.length === 1 && first?.anchor?.source === source.name ? first.work : undefined;
    const imported = await importChange(
      { blobs: this.blobs, workspace: workspace.workspace, source: source.name, mirror },
      work,
    );
    return { source, mirror, commit: imported?.commit ?? (await mirror.tip()) };
  }

  private async turnOf(report: Report, state: Session): Promise<Turn> {
    const { outcome, summary, action, diary, issues } = report;
    const meant = [report.for ?? []].flat();
    if (outcome === 'action') return { kind: 'action', action: action ?? '', summary, for: meant };
    if (outcome === 'delegated')
      return {
        ...(await delegatedIn(report, this.log, {
          workspace: state.workspace,
          chat: this.chatOf(state),
        })),
        for: meant,
      };
    const serving = (issues ?? []).map((issue) => ({
      draft: draftOf(issue),
      for: [issue.for ?? []].flat(),
    }));
    return {
      kind: 'reported',
      outcome,
      summary,
      diary: diary ?? false,
      issues: serving,
      for: meant,
    };
  }
}

/** One report or refusal can belong to several briefs of a batch. */
function unique<Item>(items: Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
