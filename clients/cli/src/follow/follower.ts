import { setTimeout as sleep } from 'node:timers/promises';
import type { Commit } from '@cadre/contracts';
import type { Api } from '../api/api.js';
import { isUnavailable } from '../api/failure.js';
import { dim } from '../terminal/style.js';
import type { Terminal } from '../terminal/terminal.js';
import { stepsText } from '../views/step.js';
import { LiveOutput } from './live-output.js';

const FIRST_POLL_MS = 50;
const LAST_POLL_MS = 5000;
const RECONNECT_MS = 500;

/** Shows the steps and output of some work while waiting for it, across restarts of the server. */
export class Follower {
  private readonly subjects = new Set<string>();
  private readonly output: LiveOutput;
  private position?: bigint;
  private news = new AbortController();

  constructor(
    private readonly api: Api,
    private readonly terminal: Terminal,
  ) {
    this.output = new LiveOutput(terminal);
  }

  /** Marks the present, so that no step of what the caller starts next is missed. */
  async begin(): Promise<this> {
    const watch = new AbortController();
    for await (const { position } of this.api.log.watchEvents({}, { signal: watch.signal })) {
      this.position = position;
      break;
    }
    watch.abort();
    return this;
  }

  /** Follows a plan or an issue, and all that belongs to it, until `settled` gives a result. */
  async until<T>(id: string, settled: () => Promise<T | undefined>): Promise<T> {
    this.subjects.add(id);
    const done = new AbortController();
    const watches = [
      keepOpen(done.signal, (signal) => this.watchEvents(signal)),
      keepOpen(done.signal, (signal) => this.watchOutput(signal)),
    ];
    try {
      return await this.poll(settled);
    } finally {
      done.abort();
      await Promise.all(watches);
      this.output.flush();
      this.terminal.endNotes();
    }
  }

  // A commit is only a prompt to look: queries may trail the log, so look again less and less often.
  private async poll<T>(settled: () => Promise<T | undefined>): Promise<T> {
    let pause = FIRST_POLL_MS;
    let isAway = false;
    for (;;) {
      const news = (this.news = new AbortController()).signal;
      try {
        const result = await settled();
        if (result !== undefined) return result;
        isAway = false;
      } catch (error) {
        if (!isUnavailable(error)) throw error;
        if (!isAway) this.terminal.note(dim, 'The server is away. Waiting for it to come back…');
        isAway = true;
      }
      await sleep(pause, undefined, { signal: news }).catch(() => undefined);
      pause = news.aborted ? FIRST_POLL_MS : Math.min(pause * 2, LAST_POLL_MS);
    }
  }

  private async watchEvents(signal: AbortSignal): Promise<void> {
    const replies = this.api.log.watchEvents({ after: this.position }, { signal });
    for await (const { position, commit } of replies) {
      this.position = commit ? position : (this.position ?? position);
      if (commit && this.concerns(commit)) {
        this.subjects.add(commit.aggregateId);
        if (commit.events.some(({ kind }) => kind.case === 'runEnded')) this.output.flush();
        this.terminal.note(stepsText, commit);
        this.news.abort();
      }
    }
  }

  private concerns({ aggregateId, correlation }: Commit): boolean {
    return this.subjects.has(aggregateId) || this.subjects.has(correlation);
  }

  private async watchOutput(signal: AbortSignal): Promise<void> {
    const replies = this.api.log.watchOutput({}, { signal });
    for await (const reply of replies) if (this.subjects.has(reply.issue)) this.output.add(reply);
  }
}

/** A broken watch is only opened again. The poll reports what is wrong. */
async function keepOpen(
  signal: AbortSignal,
  watch: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  while (!signal.aborted) {
    await watch(signal).catch(() => undefined);
    await sleep(RECONNECT_MS, undefined, { signal }).catch(() => undefined);
  }
}
