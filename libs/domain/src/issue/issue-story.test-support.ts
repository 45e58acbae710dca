import {
  nameOf,
  Reason,
  RunKind,
  Status,
  Verdict,
  type Change,
  type Plain,
} from '@cadre/contracts';
import type { Caller } from '../access/token.js';
import { issueMessages } from '../chat/issue-messages.js';
import { decide } from '../gate/decisions.js';
import { operateGate } from '../gate/gate.js';
import { finishLanding, type Landing } from '../landing/landing.js';
import { claimReview, finishReview, type Judgement } from '../review/review-runs.js';
import type { Setback } from '../runs/run-result.js';
import {
  aChange,
  aDraft,
  aUser,
  aWorkspace,
  Story,
  type Settings,
} from '../scenario.test-support.js';
import { issueAggregate } from './aggregate.js';
import { comment } from './comments.js';
import { claimExecution, finishExecution, type Execution } from './execution.js';
import { BY_A_PERSON, fileIssue, settleDraft, type Filing } from './filing.js';
import type { Draft, Issue, Standing } from './issue.js';
import { takeLease } from './routing.js';
import { cancel, retry } from './steering.js';

export const APPROVES: Judgement = { kind: 'judged', verdict: Verdict.APPROVE, summary: 'Good.' };
export const WANTS_CHANGES: Judgement = {
  kind: 'judged',
  verdict: Verdict.REQUEST_CHANGES,
  summary: 'Add a test.',
};
export const NO_VERDICT: Judgement = { kind: 'judged', verdict: undefined, summary: 'I see.' };

/** The status, then why it waits and for whom: `in_review: review code-reviewer`. */
export function standingOf({ status, waiting }: Standing): string {
  const why = waiting ? `: ${[nameOf(Reason, waiting.reason), ...waiting.on].join(' ')}` : '';
  return nameOf(Status, status) + why;
}

/** An issue that dana has just filed. */
export function anIssue(
  settings: Settings = {},
  { id = 'i-1', ...draft }: Partial<Draft> & { id?: string } = {},
  origin: Partial<Filing> = {},
): IssueStory {
  const story = new IssueStory(issueAggregate, id, aWorkspace(settings));
  const filing = {
    ...BY_A_PERSON,
    draft: settleDraft(aDraft(draft), story.workspace),
    reporter: 'user:dana',
    requesters: ['dana'],
    chat: 'c-1',
    ...origin,
  };
  return story.when((issue) => fileIssue(issue, filing, story.workspace, {}));
}

/** Each step is what a service or a user does. One that must start a run fails if none starts. */
export class IssueStory extends Story<Issue> {
  get standing(): string {
    return standingOf(this.state);
  }

  /** The runtime of each execution so far. */
  get runtimes(): string[] {
    return this.state.runs
      .filter(({ kind }) => kind === RunKind.EXECUTE)
      .map(({ runtime }) => runtime);
  }

  get lastComment(): string | undefined {
    return this.state.comments.at(-1)?.text;
  }

  /** What the last step tells the chat, or writes in the diary. */
  get told(): string[] {
    return issueMessages(this.state, this.last).map(({ text }) => text);
  }

  leased(): this {
    return this.when((issue) => takeLease(issue, issue.lease.ticket));
  }

  running(): this {
    return this.leased().when((issue) => claimExecution(issue, this.workspace, 'worker'));
  }

  ends(ending: Execution | Setback, said?: string): this {
    const run = this.liveRun();
    return this.when((issue) =>
      finishExecution(issue, this.workspace, { run, ending, comment: said }),
    );
  }

  attempts(ending: Execution | Setback, said?: string): this {
    return this.running().ends(ending, said);
  }

  executed(change: Plain<Change> = aChange({ author: this.state.assignee }), said?: string): this {
    return this.attempts({ kind: 'done', change }, said);
  }

  reviewing(): this {
    return this.when((issue) => claimReview(issue, this.workspace, 'worker'));
  }

  reviewed(ending: Judgement | Setback = APPROVES, said?: string): this {
    const run = this.reviewing().liveRun();
    return this.when((issue) =>
      finishReview(issue, this.workspace, { run, ending, comment: said }),
    );
  }

  gated(): this {
    return this.when((issue) => operateGate(issue, this.workspace));
  }

  /** Executed, approved by its one reviewer, and looked at by the gate. */
  atTheGate(change?: Plain<Change>): this {
    return this.executed(change).reviewed().gated();
  }

  approvedBy(user: string | Caller, digest = this.state.change?.digest ?? ''): this {
    const caller = typeof user === 'string' ? aUser(user) : user;
    return this.when((issue) =>
      decide(issue, this.workspace, caller, { verdict: Verdict.APPROVE, digest, reason: '' }),
    );
  }

  rejectedBy(user: string | Caller, reason = 'Not like this.'): this {
    const caller = typeof user === 'string' ? aUser(user) : user;
    const digest = this.state.change?.digest ?? '';
    return this.when((issue) =>
      decide(issue, this.workspace, caller, { verdict: Verdict.REJECT, digest, reason }),
    );
  }

  landing(landing: Landing = { kind: 'landed', commit: 'c0ffee' }): this {
    return this.when((issue) =>
      finishLanding(issue, this.workspace, issue.change?.digest ?? '', landing),
    );
  }

  commented(text: string, author = 'user:dana'): this {
    return this.when((issue) => comment(issue, this.workspace, author, text));
  }

  retried(guidance = ''): this {
    return this.when((issue) => retry(issue, 'user:dana', guidance));
  }

  cancelled(): this {
    return this.when((issue) => cancel(issue, 'user:dana', ''));
  }

  private liveRun(): string {
    if (!this.state.live) throw new Error(`no run has started: the issue is ${this.standing}`);
    return this.state.live.id;
  }
}
