import { BlobStore, Bus, watchOutput } from '@cadre/bus';
import type {
  LogService,
  ReadBlobRequest,
  WatchEventsRequest,
  WatchOutputRequest,
} from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { EventLog, follow, isLogName } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import type { Api, Replies } from './api.js';

type Service = typeof LogService;

const BLOB_PIECE = 256 * 1024;

@Injectable()
export class LogApi implements Api<Service> {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly blobs: BlobStore,
  ) {}

  async *watchEvents(
    { workspace, after, correlation }: WatchEventsRequest,
    signal: AbortSignal,
  ): Replies<Service, 'watchEvents'> {
    const now = await upToNow(this.log);
    const start = after ?? now;
    if (start > now) throw new Refusal('invalid', `the log ends at position ${now}`);
    yield { position: start };
    for await (const batch of follow(this.log.store, { workspace }, Number(start), signal)) {
      for (const { position, commit } of batch) {
        if (correlation === '' || commit.correlation === correlation)
          yield { position: BigInt(position), commit };
      }
    }
  }

  watchOutput(
    { workspace, correlation }: WatchOutputRequest,
    signal: AbortSignal,
  ): Replies<Service, 'watchOutput'> {
    if (correlation !== '' && !isLogName(correlation))
      throw new Refusal('invalid', 'the correlation is not the id of a plan or an issue');
    return watchOutput(this.bus, workspace, correlation, signal);
  }

  async *readBlob({ workspace, hash }: ReadBlobRequest): Replies<Service, 'readBlob'> {
    const data = await this.blobs.get(workspace, hash);
    for (let start = 0; start < data.length; start += BLOB_PIECE)
      yield { data: data.subarray(start, start + BLOB_PIECE) };
  }
}
