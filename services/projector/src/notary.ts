import type { KeyObject } from 'node:crypto';
import { join } from 'node:path';
import { setInterval } from 'node:timers/promises';
import {
  checkpointFact,
  checkpointIn,
  entryOf,
  headOf,
  publicKeyOf,
  readThrough,
  Verifier,
  type Checkpoint,
  type Entry,
} from '@cadre/audit';
import { Answers, isOutage } from '@cadre/bus';
import {
  NotaryService,
  type Plain,
  type SignRequest,
  type Verification,
  type VerifyLogRequest,
} from '@cadre/contracts';
import { trailAggregate, trailRef } from '@cadre/domain';
import { EventLog, KeyedQueue, SHARED, type StoredCommit } from '@cadre/event-log';
import { Logger, Settings } from '@cadre/platform';
import { Controller, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { loadAuditKey } from './audit-key.js';

const PERIOD_MS = 60_000;
/** A verifier holds this many hashes at a time. */
const COMMITS_PER_CHECKPOINT = 10_000;

/** Signs each workspace's new commits once a minute and on request, and verifies the log. */
@Controller()
export class Notary implements OnModuleInit, OnModuleDestroy {
  private readonly signing = new KeyedQueue();
  private readonly stopping = new AbortController();
  private readonly workspaces = new Set([SHARED]);
  private seen = 0;
  private key!: KeyObject;

  constructor(
    private readonly log: EventLog,
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    this.key = await loadAuditKey(
      this.settings.auditKeyFile ?? join(this.settings.dataDir, 'audit-key.pem'),
    );
    // It ends only by the abort.
    this.signEveryMinute().catch(() => undefined);
  }

  onModuleDestroy(): void {
    this.stopping.abort();
  }

  @Answers(NotaryService.method.sign)
  async sign({ workspace }: Pick<SignRequest, 'workspace'>): Promise<{ checkpoint?: Checkpoint }> {
    const { position } = await this.log.store.head();
    return {
      checkpoint: await this.signing.run(workspace, () => this.signUpTo(workspace, position)),
    };
  }

  @Answers(NotaryService.method.verifyLog)
  async verifyLog({
    workspace,
    checkpoint,
  }: VerifyLogRequest): Promise<{ verification: Plain<Verification> }> {
    const { store } = this.log;
    const verifier = new Verifier({ keys: [publicKeyOf(this.key)], kept: checkpoint });
    const goesOn = (stored: StoredCommit): boolean => {
      const head = headOf(stored);
      return head.workspace !== workspace || verifier.add(stored, head);
    };
    // Over a long log, passing over other workspaces here costs far less than the server's filter.
    for await (const batch of readThrough(store, {}, 0, (await store.head()).position)) {
      if (!batch.every(goesOn)) break;
    }
    return { verification: verifier.result() };
  }

  private async signEveryMinute(): Promise<void> {
    // eslint-disable-next-line @typescript-eslint/no-unused-vars -- a tick has no value
    for await (const _ of setInterval(PERIOD_MS, undefined, { signal: this.stopping.signal })) {
      await this.signAll().catch((err: unknown) =>
        this.logger[isOutage(err) ? 'warn' : 'error']({ err }, 'no checkpoint could be signed'),
      );
    }
  }

  private async signAll(): Promise<void> {
    const { position } = await this.log.store.head();
    if (position === this.seen) return;
    for await (const batch of readThrough(
      this.log.store,
      { kind: 'workspace' },
      this.seen,
      position,
    )) {
      for (const { commit } of batch) this.workspaces.add(commit.workspace);
    }
    for (const workspace of this.workspaces) await this.sign({ workspace });
    this.seen = position;
  }

  private async signUpTo(workspace: string, upTo: number): Promise<Checkpoint | undefined> {
    const ref = trailRef(workspace);
    for (;;) {
      const { last } = (await this.log.find(trailAggregate, ref)) ?? {};
      const entries = await this.unsigned(workspace, last, upTo);
      if (entries.length === 0) return last;
      const fact = checkpointFact(workspace, last, entries, this.key);
      // Another replica may have signed meanwhile. Then its checkpoint is the one to build on.
      await this.log.ensure(trailAggregate, ref, { cause: 'notary' }, (trail) =>
        trail.last?.digest === last?.digest ? [fact] : [],
      );
    }
  }

  /** None when all that is new is checkpoints, so that an idle log stays as it is. */
  private async unsigned(
    workspace: string,
    last: Checkpoint | undefined,
    upTo: number,
  ): Promise<Entry[]> {
    const entries: Entry[] = [];
    let news = false;
    for await (const batch of readThrough(
      this.log.store,
      { workspace },
      last?.position ?? 0,
      upTo,
    )) {
      entries.push(...batch.map(entryOf));
      news ||= batch.some(({ commit }) => !checkpointIn(commit));
      if (entries.length >= COMMITS_PER_CHECKPOINT) break;
    }
    return news ? entries : [];
  }
}
