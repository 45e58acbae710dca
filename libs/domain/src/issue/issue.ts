import {
  Priority,
  Reason,
  RiskLevel,
  Status,
  Tier,
  type Change,
  type ChildAdopted,
  type Decision,
  type IssueDraft,
  type MemberSummoned,
  type Plain,
  type Review,
  type Risk,
  type Waiting,
} from '@cadre/contracts';
import { bareName } from '../actors.js';
import type { Stamp } from '../aggregate.js';
import { NO_DELEGATION, type Delegation } from '../delegation/delegation.js';
import type { TrackedPullRequest } from '../pull-request/evolve-pull-request.js';
import type { RunHistory } from '../runs/run-history.js';

export type Draft = Plain<IssueDraft>;

/** Where an issue or an epic stands. */
export interface Standing {
  readonly status: Status;
  readonly waiting?: Plain<Waiting> | undefined;
}

export interface Remark {
  readonly author: string;
  readonly text: string;
  readonly at: number;
}

export interface Issue extends Stamp, Standing, RunHistory {
  readonly draft: Draft;
  readonly filedAt: number;
  readonly reporter: string;
  readonly requesters: string[];
  readonly chat: string;
  readonly plan: string;
  /** Its epic, or the issue under which a member filed it. */
  readonly parent: string;
  readonly repository: string;
  readonly reverts: string;
  readonly action: string;
  readonly shares: string;
  readonly serves: readonly string[];
  readonly generation: number;
  readonly adopted: readonly Plain<ChildAdopted>[];
  readonly delegation: Delegation;
  readonly assignee: string;
  readonly risk: Plain<Risk>;
  /** What happened, once it is terminal. */
  readonly note: string;

  /** The blockers that are neither done nor dropped. */
  readonly blockers: readonly string[];
  readonly dependants: readonly string[];
  readonly lease: { readonly ticket: number; readonly stage: 'none' | 'wanted' | 'held' };

  /** Executions charged since it was last handed to its executor. */
  readonly attempts: number;
  /** The Forge did not finish, and the escalation that may follow has not ended. */
  readonly escalating: boolean;
  /** Its one escalation is spent. */
  readonly escalated: boolean;
  readonly rounds: number;
  /** What the next execution must know, oldest first. */
  readonly feedback: readonly string[];
  readonly change?: Plain<Change> | undefined;
  /** Unfinished work that is newer than `change`. */
  readonly kept?: Plain<Change> | undefined;
  /** Every member whose work is in it. None of them may judge it. */
  readonly executors: readonly string[];

  readonly review: ReviewProgress;
  readonly gate: Gate;
  /** Commits that an integrator may have pushed. While there are any, nothing else may move the issue. */
  readonly intents: readonly string[];
  readonly commit: string;
  readonly pullRequest?: TrackedPullRequest | undefined;

  readonly comments: readonly Remark[];
  readonly summons?: Plain<MemberSummoned> | undefined;
  /** Summonses by members since a person last stepped in. */
  readonly handOffs: number;
}

export interface ReviewProgress {
  /** The members still to review the change, in order. */
  readonly chain: readonly string[];
  /** A person reviews after them. */
  readonly person: boolean;
  readonly reminded: boolean;
  readonly given: readonly Plain<Review>[];
}

export interface Gate {
  /** Set once review is over. */
  readonly required?: readonly string[] | undefined;
  readonly removed: readonly string[];
  /** The latest of each approver on the current change. */
  readonly decisions: readonly Plain<Decision>[];
  /** These come back with any change that has the same paths and contents. */
  readonly rejections: readonly {
    readonly fingerprint: string;
    readonly decision: Plain<Decision>;
  }[];
  readonly abstained: readonly string[];
  readonly remindAt?: number | undefined;
}

export const EMPTY_DRAFT: Draft = {
  title: '',
  body: '',
  source: '',
  assignee: '',
  labels: [],
  writePaths: [],
  check: '',
  blockedBy: [],
  approvers: [],
  priority: Priority.NORMAL,
  tier: Tier.ECONOMY,
  backlog: false,
  key: '',
};

export const NO_REVIEW: ReviewProgress = { chain: [], person: false, reminded: false, given: [] };

export function unfiledIssue(stamp: Stamp): Issue {
  return {
    draft: EMPTY_DRAFT,
    filedAt: stamp.updatedAt,
    reporter: '',
    requesters: [],
    chat: '',
    plan: '',
    parent: '',
    action: '',
    shares: '',
    serves: [],
    generation: 0,
    adopted: [],
    delegation: NO_DELEGATION,
    runCount: 0,
    repository: '',
    reverts: '',
    assignee: '',
    risk: { level: RiskLevel.LOW, reasons: [] },
    status: Status.UNSPECIFIED,
    note: '',
    blockers: [],
    dependants: [],
    lease: { ticket: 0, stage: 'none' },
    runs: [],
    attempts: 0,
    escalating: false,
    escalated: false,
    rounds: 0,
    feedback: [],
    executors: [],
    review: NO_REVIEW,
    gate: { removed: [], decisions: [], rejections: [], abstained: [] },
    intents: [],
    commit: '',
    comments: [],
    handOffs: 0,
    // V8 is slow to add a key after a spread, so every key is here from the start, and the spread last.
    waiting: undefined,
    live: undefined,
    change: undefined,
    kept: undefined,
    summons: undefined,
    pullRequest: undefined,
    ...stamp,
  };
}

/** All but done and cancelled. */
export const UNFINISHED_STATUSES: readonly Status[] = [
  Status.BACKLOG,
  Status.TODO,
  Status.IN_PROGRESS,
  Status.IN_REVIEW,
  Status.BLOCKED,
];

export function isTerminal({ status }: Standing): boolean {
  return status === Status.BLOCKED || isFinished({ status });
}

/** Done or cancelled: no mention reopens it. */
export function isFinished({ status }: Standing): boolean {
  return status === Status.DONE || status === Status.CANCELLED;
}

export function waitsFor({ waiting }: Standing, ...reasons: Reason[]): boolean {
  return reasons.includes(waiting?.reason ?? Reason.UNSPECIFIED);
}

export function changedPaths({
  change,
}: {
  readonly change?: Pick<Plain<Change>, 'files'> | undefined;
}): string[] {
  return (change?.files ?? []).flatMap(({ path, previousPath }) =>
    previousPath ? [previousPath, path] : [path],
  );
}

/** A revert or an action: no member makes it, so there is nobody to send it back to. */
export function hasNoExecutor({ reverts, action }: Issue): boolean {
  return reverts !== '' || action !== '';
}

/** What its runs are named under. */
export function originOf({ parent, chat, reporter }: Issue): string {
  return parent || chat || bareName(reporter);
}
