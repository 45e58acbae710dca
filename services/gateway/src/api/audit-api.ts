import { timestampMs } from '@bufbuild/protobuf/wkt';
import { backupParts, blobsNamedIn, Past, readWhole, recordsOf } from '@cadre/audit';
import { BlobStore, Bus } from '@cadre/bus';
import {
  NotaryService,
  ProjectorService,
  type AuditService,
  type EraseRequest,
  type ExportRequest,
  type FindCommitRequest,
  type ReplayBoardRequest,
  type ReplayRequest,
  type SignCheckpointRequest,
  type VerifyRequest,
} from '@cadre/contracts';
import {
  distinct,
  isFinished,
  isPlanId,
  listed,
  Refusal,
  trailAggregate,
  trailRef,
  wrongState,
} from '@cadre/domain';
import { EventLog, SHARED } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { lightView } from '@cadre/read-model';
import { Injectable } from '@nestjs/common';
import { Board } from '../board.js';
import { issueAt, storyAt, workspaceAt } from '../issue-at.js';
import type { Answering, Api, Replies, Reply } from './api.js';

type Service = typeof AuditService;

/** These read the whole log. */
const LONG_MS = 6 * 3_600_000;
const PER_STATUS = { usual: 25, most: 100 };

@Injectable()
export class AuditApi implements Api<Service> {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly blobs: BlobStore,
    private readonly board: Board,
  ) {}

  async *replay({ workspace, id, at }: ReplayRequest): Replies<Service, 'replay'> {
    await (id ? this.board.issue({ workspace, id }) : this.log.workspace(workspace));
    const now = Number(await upToNow(this.log));
    const moment = {
      position: at.case === 'position' ? Math.min(Number(at.value), now) : now,
      time: at.case === 'time' ? timestampMs(at.value) : Infinity,
    };
    const { store } = this.log;
    yield* id ? storyAt(store, { workspace, id }, moment) : workspaceAt(store, workspace, moment);
  }

  async replayBoard(request: ReplayBoardRequest, call: Answering): Reply<Service, 'replayBoard'> {
    const { workspace } = request;
    await this.log.workspace(workspace);
    const position = Math.min(Number(request.position), Number(await upToNow(this.log)));
    const perStatus = Math.min(request.perStatus || PER_STATUS.usual, PER_STATUS.most);
    const { counts, issues } = await this.bus.call(
      ProjectorService.method.findPastBoard,
      { workspace, position: BigInt(position), perStatus },
      call,
    );
    const views = issues.map(async (id) =>
      lightView(await issueAt(this.log.store, { workspace, id }, position)),
    );
    return { counts, issues: await Promise.all(views) };
  }

  async findCommit(
    { workspace, commit }: FindCommitRequest,
    call: Answering,
  ): Reply<Service, 'findCommit'> {
    const { issues: ids } = await this.bus.call(
      ProjectorService.method.findLanding,
      {
        workspace,
        commit: commit.toLowerCase(),
        after: await upToNow(this.log),
      },
      call,
    );
    if (ids.length === 0)
      throw new Refusal('not_found', `no issue of ${workspace} landed the commit ${commit}`);
    if (ids.length > 1)
      throw new Refusal(
        'invalid',
        `${commit} fits the commits of ${listed(ids)}: give more digits`,
      );
    return { issue: ids[0] };
  }

  async *export(request: ExportRequest, signal: AbortSignal): Replies<Service, 'export'> {
    await this.signCheckpoint(request, { signal });
    const { store } = this.log;
    const { workspace } = request;
    // It ends on a checkpoint's own commit, so that all before it can be checked.
    const end =
      (await store.last({ ...trailRef(workspace), kind: trailAggregate.kind }))?.position ?? 0;
    for await (const batch of readWhole(store, { workspace }, end))
      yield* recordsOf(batch).map((records) => ({ records }));
  }

  async signCheckpoint(
    { workspace }: SignCheckpointRequest | ExportRequest,
    { signal }: Pick<Answering, 'signal'>,
  ): Reply<Service, 'signCheckpoint'> {
    if (workspace !== SHARED) await this.log.workspace(workspace);
    const { checkpoint } = await this.bus.call(
      NotaryService.method.sign,
      { workspace },
      { timeoutMs: LONG_MS, signal },
    );
    return { checkpoint };
  }

  async verify(
    { workspace, checkpoint }: VerifyRequest,
    { signal }: Answering,
  ): Reply<Service, 'verify'> {
    const { verification } = await this.bus.call(
      NotaryService.method.verifyLog,
      { workspace, checkpoint },
      { timeoutMs: LONG_MS, signal },
    );
    return { verification };
  }

  /** The erasure is recorded first, so that nothing is ever gone without a record. Repeating it finishes it. */
  async erase({ workspace, id, reason }: EraseRequest, call: Answering): Reply<Service, 'erase'> {
    const issue = await this.board.issue({ workspace, id });
    if (!isFinished(issue)) throw wrongState(issue, 'only what is done or cancelled can be erased');
    const story = await new Past(this.log.store, workspace, {
      position: Number(await upToNow(this.log)),
      time: Infinity,
    }).story(id);
    const own = story.filter(({ commit }) => isPlanId(id) || commit.aggregateId === id);
    const hashes = distinct(own.flatMap(({ commit }) => blobsNamedIn(commit)));
    await this.log.ensure(trailAggregate, trailRef(workspace), call, () => [
      { case: 'blobsErased', value: { issue: id, hashes, reason } },
    ]);
    for (const hash of hashes) await this.blobs.erase(workspace, hash);
    return { hashes };
  }

  async rebuildReadModel(_: unknown, { signal }: Answering): Reply<Service, 'rebuildReadModel'> {
    const { position } = await this.bus.call(
      ProjectorService.method.rebuild,
      {},
      { timeoutMs: LONG_MS, signal },
    );
    return { position };
  }

  backup(): Replies<Service, 'backup'> {
    return backupParts(this.log.store, this.blobs);
  }
}
