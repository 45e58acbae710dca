import { Past } from '@cadre/audit';
import { BlobStore, Bus, watchOutput } from '@cadre/bus';
import type {
  ListEventsRequest,
  LogService,
  ReadBlobRequest,
  WatchEventsRequest,
  WatchOutputRequest,
} from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { EventLog, follow, SharedTail } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import { Board } from '../board.js';
import { BadField } from '../request-rules.js';
import { logTimeline, pageOf, storyTimeline } from '../timeline.js';
import type { Api, Replies, Reply } from './api.js';

type Service = typeof LogService;

const BLOB_PIECE = 256 * 1024;

@Injectable()
export class LogApi implements Api<Service> {
  private readonly tail: SharedTail;

  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly blobs: BlobStore,
    private readonly board: Board,
  ) {
    this.tail = new SharedTail(log.store);
  }

  async *watchEvents(
    { workspace, after, correlation }: WatchEventsRequest,
    signal: AbortSignal,
  ): Replies<Service, 'watchEvents'> {
    const now = await upToNow(this.log);
    const start = after ?? now;
    if (start > now)
      throw new BadField('after', new Refusal('invalid', `the log ends at position ${now}`));
    yield { position: start };
    for await (const batch of follow(this.tail, { workspace }, Number(start), signal)) {
      for (const { position, commit } of batch) {
        if (correlation === '' || commit.correlation === correlation)
          yield { position: BigInt(position), commit };
      }
    }
  }

  async listEvents(request: ListEventsRequest): Reply<Service, 'listEvents'> {
    const { workspace, id } = request;
    const { store } = this.log;
    await (id ? this.board.issue(request) : this.log.workspace(workspace));
    const now = Number(await upToNow(this.log));
    const timeline = id
      ? storyTimeline(await new Past(store, workspace, { position: now, time: Infinity }).story(id))
      : logTimeline(store, { workspace });
    return pageOf(timeline, request, now);
  }

  watchOutput(
    { workspace, correlation }: WatchOutputRequest,
    signal: AbortSignal,
  ): Replies<Service, 'watchOutput'> {
    return watchOutput(this.bus, workspace, correlation, signal);
  }

  async *readBlob({ workspace, hash }: ReadBlobRequest): Replies<Service, 'readBlob'> {
    const data = await this.blobs.get(workspace, hash);
    for (let start = 0; start < data.length; start += BLOB_PIECE)
      yield { data: data.subarray(start, start + BLOB_PIECE) };
  }
}
