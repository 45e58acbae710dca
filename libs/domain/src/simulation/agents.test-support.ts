import { Priority, RunKind, Tier, Verdict, type Anchor, type Plain } from '@cadre/contracts';
import { asMember } from '../actors.js';
import { chatAggregate as chats } from '../chat/chat.js';
import { anchorOfIssue, anchorOfPlan, filingUnder, tooDeepToFile } from '../delegation/anchor.js';
import type { Delegated } from '../delegation/send-briefs.js';
import { issueAggregate as issues } from '../issue/aggregate.js';
import { comment } from '../issue/comments.js';
import type { Execution } from '../issue/execution.js';
import { settleDraft } from '../issue/filing.js';
import type { Draft, Issue } from '../issue/issue.js';
import { hold, prioritise } from '../issue/ordering.js';
import type { Orchestrated } from '../plan/orchestration.js';
import type { Plan } from '../plan/plan.js';
import { Refusal } from '../refusal.js';
import type { Judgement } from '../review/review-runs.js';
import type { RunResult, Setback } from '../runs/run-result.js';
import {
  aChange,
  aDraft,
  delegatesTo,
  FAILED,
  INTERRUPTED,
  OVER_BUDGET,
} from '../scenario.test-support.js';
import type { Session } from '../session/session.js';
import type { Turn } from '../session/turns.js';
import { fileErrand } from './router.test-support.js';
import type { Task, World } from './world.test-support.js';

export type Performance<Ending> = Pick<RunResult<Ending>, 'ending' | 'comment'>;

/** Filing is bounded only by depth and branches widely, so agents stop at a board of this size. */
const FULL_BOARD = 12;

export function* execute(world: World, issue: Issue): Task<Performance<Execution>> {
  const { dice } = world;
  const author = issue.live?.member ?? '';
  yield* useTools(world, author, anchorOfIssue(issue, world.workspace), issue);
  const work = aChange({
    author,
    content: dice.pick(['one', 'two', 'three']),
    base: dice.pick(['old', 'new']),
    paths: dice.some(['src/a.ts', 'db/b.sql'], 65),
  });
  const ending = dice.weighted<Execution | Setback>(
    [weight(world, 'object', 24), () => ({ kind: 'done', change: work })],
    [2, () => ({ kind: 'question', question: 'Which one?', work })],
    [weight(world, 'delegate', 7), () => ({ ...delegation(world, issue.chat), work })],
    [
      2,
      () => ({ kind: dice.pick(['blocked', 'source_broken', 'refused'] as const), cause: 'No.' }),
    ],
    [8, () => setback(world)],
  );
  return { ending, comment: lastWord(world, issue) };
}

export function* review(world: World, issue: Issue): Task<Performance<Judgement>> {
  const { dice } = world;
  yield* useTools(world, issue.live?.member ?? '', anchorOfIssue(issue, world.workspace), issue);
  const ending = dice.weighted<Judgement | Setback>(
    [16, () => ({ kind: 'judged', verdict: Verdict.APPROVE, summary: 'Good.' })],
    [
      weight(world, 'object', 6),
      () => ({ kind: 'judged', verdict: Verdict.REQUEST_CHANGES, summary: 'Fix it.' }),
    ],
    [2, () => ({ kind: 'judged', verdict: undefined, summary: 'Hm.' })],
    [1, () => ({ kind: 'question', question: 'Why?' })],
    [weight(world, 'delegate', 4), () => delegation(world, issue.chat)],
    [2, () => setback(world)],
  );
  return { ending, comment: lastWord(world, issue) };
}

export function* orchestrate(world: World, plan: Plan): Task<Performance<Orchestrated>> {
  const { dice } = world;
  yield* useTools(world, 'ceo', anchorOfPlan(plan, world.workspace));
  const target = dice.pick(world.all(issues));
  if (target && dice.chance(30)) {
    unlessRefused(() =>
      world.change(
        issues,
        target.id,
        dice.chance(50) ? hold : (issue) => prioritise(issue, Priority.HIGH),
      ),
    );
  }
  const ending = dice.weighted<Orchestrated | Setback>(
    [
      12,
      () => ({ kind: 'replied', summary: 'So.', title: '', issues: drafts(world, dice.below(5)) }),
    ],
    [weight(world, 'delegate', 3), () => delegation(world, plan.chat)],
    [2, () => setback(world)],
  );
  return { ending };
}

export function* takeTurn(world: World, { held }: Session): Task<Performance<Turn>> {
  const { dice } = world;
  const ids = [...held.map(({ brief }) => brief.id), 'rq-unknown'];
  const briefs = (): string[] => (dice.chance(60) ? [] : dice.some(ids, 50));
  const reported = (count: number): Turn => ({
    kind: 'reported',
    outcome: 'done',
    summary: 'Done.',
    diary: false,
    for: briefs(),
    issues: drafts(world, count).map((draft) => ({ draft, for: briefs() })),
  });
  yield;
  const ending = dice.weighted<Turn | Setback>(
    [8, () => reported(0)],
    [world.all(issues).length < FULL_BOARD ? 4 : 0, () => reported(1 + dice.below(2))],
    [
      4,
      () => ({
        kind: 'action',
        action: dice.chance(90) ? 'deploy' : 'launch',
        summary: 'Now.',
        for: briefs(),
      }),
    ],
    [
      weight(world, 'delegate', 4),
      () => ({ ...delegation(world, held[0]?.brief.anchor?.chat ?? ''), for: briefs() }),
    ],
    [2, () => setback(world)],
  );
  return { ending };
}

/** Mostly a valid plan. */
export function drafts(world: World, count: number): Draft[] {
  const { dice } = world;
  const keys = Array.from({ length: count }, (_, index) => `k${index}`);
  return keys.map((key, index) =>
    aDraft({
      key,
      source: dice.pick(world.workspace.config.sources)?.name ?? '',
      assignee: dice.chance(15) ? someMember(world) : '',
      blockedBy: dice.some(dice.chance(95) ? keys.slice(0, index) : keys, 35),
      writePaths: dice.some(['src/**', 'src/a.ts', 'db/**'], 35),
      priority: dice.pick([Priority.LOW, Priority.NORMAL, Priority.HIGH]),
      tier: dice.chance(20) ? Tier.PREMIUM : Tier.ECONOMY,
      backlog: dice.chance(5),
    }),
  );
}

export function mention(world: World): string {
  return `Over to @${someMember(world)}.`;
}

export function unlessRefused<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** The `comment` and `file_issue` tools, in the middle of a run. */
function* useTools(world: World, member: string, anchor: Plain<Anchor>, own?: Issue): Task {
  const { dice, workspace } = world;
  const board = world.all(issues);
  const target = own ?? dice.pick(board);
  if (target && !world.habit && dice.chance(8))
    world.change(issues, target.id, (issue) =>
      comment(issue, workspace, asMember(member), mention(world)),
    );
  if (!dice.chance(10) || board.length >= FULL_BOARD || tooDeepToFile(anchor, workspace)) return;

  const draft = unlessRefused(() =>
    settleDraft(aDraft({ assignee: dice.pick([member, '']) }), workspace),
  );
  if (!draft) return;
  const shares = own?.live?.kind === RunKind.EXECUTE && draft.assignee === member ? own.id : '';
  const filing = filingUnder(anchor, member, { ...draft, blockedBy: shares ? [shares] : [] });
  yield* fileErrand(world, `i-filed${world.commits.length}`, { ...filing, shares });
}

function lastWord(world: World, { live }: Issue): string | undefined {
  if (!world.habit) return world.dice.chance(15) ? mention(world) : undefined;
  if (world.habit !== 'mention') return undefined;
  const others = world.workspace.config.members.filter(({ id }) => id !== live?.member);
  return others.map(({ id }) => `@${id}`).join(' ');
}

function weight(world: World, habit: World['habit'], usual: number): number {
  return world.habit === habit ? 1e8 : usual;
}

function someMember({ dice, workspace }: World): string {
  return dice.pick(workspace.config.members)?.id ?? '';
}

function delegation(world: World, chat: string): Delegated {
  const { dice } = world;
  const length = world.habit === 'delegate' ? 1 : dice.pick([0, 1, 1, 1, 2]);
  const members = Array.from({ length }, () => (dice.chance(30) ? 'deployer' : someMember(world)));
  return { ...delegatesTo(...members), archived: world.load(chats, chat).archived };
}

function setback({ dice }: World): Setback {
  return dice.pick<Setback>([FAILED, FAILED, FAILED, FAILED, INTERRUPTED, OVER_BUDGET]);
}
