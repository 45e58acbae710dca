import { setTimeout as sleep } from 'node:timers/promises';
import { isBusOutage, isOutage, type Prompt } from '@cadre/bus';
import {
  awaitsLanding,
  awaitsProposal,
  finishLanding,
  issueAggregate,
  messageOf,
  repositoryAggregate,
  type Issue,
  type Workspace,
} from '@cadre/domain';
import { EventLog, repositoryRef, type Cause } from '@cadre/event-log';
import { Logger } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import pRetry from 'p-retry';
import { Counter, Registry } from 'prom-client';
import { landBatch, type LandingRecord } from './land-batch.js';
import { LandingSites } from './landing-site.js';
import { TurnKeeper } from './turn-keeper.js';

const LARGEST_BATCH = 32;
const GATHER_MS = 300;

interface Waiting {
  readonly prompt: Prompt;
  /** Only changes for one source of one workspace share a check. */
  readonly source: string;
}

/** One queue per repository. Whatever gathers while a batch is checked forms the next batch. */
@Injectable()
export class LandingQueue {
  private readonly queues = new Map<string, Map<string, Waiting>>();
  private readonly landings: Counter<'outcome'>;

  constructor(
    private readonly log: EventLog,
    private readonly turns: TurnKeeper,
    private readonly sites: LandingSites,
    private readonly logger: Logger,
    registry: Registry,
  ) {
    this.landings = new Counter({
      name: 'cadre_landings_total',
      help: 'Changes that left the landing queue.',
      labelNames: ['outcome'],
      registers: [registry],
    });
  }

  add(issue: Issue, prompt: Prompt): void {
    const idle = !this.queues.has(issue.repository);
    const queue = this.queues.get(issue.repository) ?? new Map<string, Waiting>();
    queue.set(`${issue.workspace}.${issue.id}`, {
      prompt,
      source: `${issue.workspace}.${issue.draft.source}`,
    });
    if (!idle) return;
    this.queues.set(issue.repository, queue);
    // Whatever an error leaves in the queue, the reconciler brings back.
    this.drain(issue.repository, queue, prompt).catch((err: unknown) => {
      if (!this.turns.stopped)
        this.logger.error({ err }, 'landing stopped, and will be tried again');
    });
  }

  private async drain(
    repository: string,
    queue: Map<string, Waiting>,
    prompt: Prompt,
  ): Promise<void> {
    try {
      while (queue.size > 0) {
        await this.turns.during(repository, prompt, async (signal) => {
          const { held } = await this.log.load(repositoryAggregate, repositoryRef(repository));
          await gather(queue, held.length);
          await this.land(takeBatch(queue), signal);
        });
      }
    } finally {
      this.queues.delete(repository);
    }
  }

  private async land(prompts: Prompt[], signal: AbortSignal): Promise<void> {
    const [prompt] = prompts;
    if (!prompt) return;
    const workspace = await this.log.workspace(prompt.workspace);
    // The source's delivery may have changed while they were in the queue.
    const stillWaiting = async (): Promise<Issue[]> =>
      (await Promise.all(prompts.map((each) => this.log.load(issueAggregate, each)))).filter(
        (issue) => awaitsLanding(issue) && !awaitsProposal(issue, workspace),
      );
    const causeOf = (issue: Issue): Prompt => prompts.find(({ id }) => id === issue.id) ?? prompt;
    const record = this.recordOf(workspace, causeOf, signal);

    const attempt = async (): Promise<void> => {
      for (let issues = await stillWaiting(); issues[0]; issues = await stillWaiting()) {
        await landBatch(await this.sites.open(workspace, issues[0], signal), issues, record);
      }
    };
    try {
      await pRetry(attempt, { retries: 3, signal, shouldRetry: ({ error }) => isOutage(error) });
    } catch (error) {
      signal.throwIfAborted();
      if (isBusOutage(error)) throw error;
      for (const issue of await stillWaiting()) {
        await record.finish(issue, {
          // An issue with an open intent may have landed, so it stays until the source can say.
          kind: issue.intents.length > 0 ? 'unconfirmed' : 'source_broken',
          cause: `It could not be landed in ${issue.draft.source}: ${messageOf(error)}`,
        });
      }
      throw error;
    }
  }

  /** An integrator that has lost its turn may not know yet, so two can be at one issue. */
  private recordOf(
    workspace: Workspace,
    causeOf: (issue: Issue) => Cause,
    signal: AbortSignal,
  ): LandingRecord {
    const own = new Set<string | undefined>();
    return {
      decide: async (issue, rule) => {
        const decided = await this.log.change(issueAggregate, issue, causeOf(issue), rule);
        own.add(decided.intents.at(-1));
        // A push follows. After a freeze, the timer that gives the turn up must get its go first.
        await sleep(0);
        signal.throwIfAborted();
        return decided;
      },
      finish: async (issue, landing) => {
        // The other's push may have landed it, so the batch must look at the source again.
        const isUnseen = (commit: string): boolean =>
          !own.has(commit) && !issue.intents.includes(commit);
        await this.log.change(issueAggregate, issue, causeOf(issue), (current) =>
          landing.kind !== 'landed' && current.intents.some(isUnseen)
            ? []
            : finishLanding(current, workspace, issue.change?.digest ?? '', landing),
        );
        this.landings.inc({ outcome: landing.kind });
      },
    };
  }
}

/** Issues that ran side by side tend to arrive together, and a short wait saves a whole check. */
async function gather(queue: Map<string, Waiting>, underWay: number): Promise<void> {
  for (let seen = 0; seen < queue.size && queue.size < Math.min(underWay, LARGEST_BATCH);) {
    seen = queue.size;
    await sleep(GATHER_MS);
  }
}

function takeBatch(queue: Map<string, Waiting>): Prompt[] {
  const [oldest] = queue.values();
  const batch = [...queue]
    .filter(([, { source }]) => source === oldest?.source)
    .slice(0, LARGEST_BATCH);
  for (const [key] of batch) queue.delete(key);
  return batch.map(([, { prompt }]) => prompt);
}
