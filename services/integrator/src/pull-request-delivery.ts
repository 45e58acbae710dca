import { isBusOutage, isOutage, type Prompt } from '@cadre/bus';
import {
  awaitsLanding,
  awaitsProposal,
  DEFAULT_POLL_INTERVAL_MS,
  finishLanding,
  issueAggregate,
  messageOf,
  noteProblem,
  requireSource,
  sourceNamed,
  type Issue,
  type Landing,
  type Workspace,
} from '@cadre/domain';
import { EventLog, KeyedQueue } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { Logger } from '@cadre/platform';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { refused } from './landing-commit.js';
import { LandingSites } from './landing-site.js';
import { Proposal } from './proposal.js';
import { PullRequestWatch } from './pull-request-watch.js';
import { TurnKeeper } from './turn-keeper.js';

/** Opens and follows pull requests. Nothing waits for it, so a host that is down holds up only its own issues. */
@Injectable()
export class PullRequestDelivery implements OnModuleDestroy {
  private readonly byRepository = new KeyedQueue();
  /** Each has a signal of its own, since every request leaves a listener on it for a while. */
  private readonly busy = new Map<string, AbortController>();
  /** What was done, or tried, less than a poll interval ago. */
  private readonly resting = new LRUCache<string, true>({ max: 100_000, ttlResolution: 0 });

  constructor(
    private readonly log: EventLog,
    private readonly mirrors: Mirrors,
    private readonly sites: LandingSites,
    private readonly turns: TurnKeeper,
    private readonly logger: Logger,
  ) {}

  /** The reconciler calls this every few seconds for as long as there is something to do or to watch. */
  attend(issue: Issue, workspace: Workspace, prompt: Prompt): void {
    const key = `${issue.workspace}.${issue.id}`;
    const proposing = awaitsProposal(issue, workspace);
    const chore = `${key} ${proposing ? 'propose' : issue.pullRequest?.withdrawn ? 'close' : 'look'}`;
    if (this.turns.stopped || this.busy.has(key) || this.resting.has(chore)) return;
    const stopping = new AbortController();
    this.busy.set(key, stopping);
    const { host } = sourceNamed(workspace, issue.draft.source) ?? {};
    const rest = (): void =>
      void this.resting.set(chore, true, { ttl: host?.pollIntervalMs ?? DEFAULT_POLL_INTERVAL_MS });
    const work = proposing
      ? this.proposeInTurn(issue, prompt, rest)
      : this.look(prompt, stopping.signal).then(rest);
    void work
      .catch((err: unknown) => {
        rest();
        if (!this.turns.stopped && !stopping.signal.aborted)
          this.logger[isOutage(err) ? 'warn' : 'error'](
            { err, issue: issue.id },
            'a pull request will be looked at again',
          );
      })
      .finally(() => this.busy.delete(key));
  }

  onModuleDestroy(): void {
    for (const stopping of this.busy.values()) stopping.abort();
  }

  private proposeInTurn({ repository }: Issue, prompt: Prompt, rest: () => void): Promise<void> {
    const identity = `pull requests ${repository}`;
    return this.byRepository.run(identity, () =>
      this.turns.during(identity, prompt, async (signal) => {
        const issue = await this.log.load(issueAggregate, prompt);
        const workspace = await this.log.workspace(prompt.workspace);
        if (!awaitsProposal(issue, workspace)) return;
        const setback = await this.propose(issue, workspace, prompt, signal);
        const after = await this.log.change(issueAggregate, prompt, prompt, (current) =>
          setback ? finishLanding(current, workspace, issue.change?.digest ?? '', setback) : [],
        );
        if (awaitsLanding(after)) rest();
      }),
    );
  }

  private async propose(
    issue: Issue,
    workspace: Workspace,
    prompt: Prompt,
    signal: AbortSignal,
  ): Promise<Landing | undefined> {
    try {
      const watch = await this.watch(issue, workspace, prompt, signal);
      return await new Proposal(watch, () => this.sites.open(workspace, issue, signal)).make();
    } catch (error) {
      signal.throwIfAborted();
      if (isBusOutage(error)) throw error;
      // With an open intent a pull request may exist, so the issue stays until the host can say.
      const { intents } = await this.log.load(issueAggregate, prompt);
      return isOutage(error) || intents.length > 0
        ? { kind: 'unconfirmed', cause: `Its pull request has to wait: ${messageOf(error)}` }
        : refused(messageOf(error));
    }
  }

  private async look(prompt: Prompt, signal: AbortSignal): Promise<void> {
    const issue = await this.log.load(issueAggregate, prompt);
    const workspace = await this.log.workspace(prompt.workspace);
    try {
      await (await this.watch(issue, workspace, prompt, signal)).look();
    } catch (error) {
      signal.throwIfAborted();
      if (isBusOutage(error)) throw error;
      await this.log.change(issueAggregate, prompt, prompt, (current) =>
        noteProblem(current, messageOf(error)),
      );
    }
  }

  private async watch(
    issue: Issue,
    workspace: Workspace,
    prompt: Prompt,
    signal: AbortSignal,
  ): Promise<PullRequestWatch> {
    const source = requireSource(workspace, issue.draft.source);
    return new PullRequestWatch(issue, {
      ...{ workspace, source, mirrors: this.mirrors, now: this.log.now },
      pulls: await this.mirrors.hosts.pullRequests(source, signal),
      record: async (rule) => {
        const decided = await this.log.change(issueAggregate, prompt, prompt, rule);
        signal.throwIfAborted();
        return decided;
      },
    });
  }
}
