import { messageOf, Refusal } from '@cadre/domain';
import {
  AccessDeniedError,
  binaryEvent,
  EventStoreDBClient,
  MaxAppendSizeExceededError,
  NO_STREAM,
  START,
  StreamDeletedError,
  WrongExpectedVersionError,
  type AllStreamRecordedEvent,
  type BaseOptions,
  type Position,
  type RecordedEvent,
  type StreamingRead,
} from '@eventstore/db-client';

export interface NewEvent {
  /** A UUID. The server takes the same one at the same revision for a repeat. */
  readonly id: string;
  readonly type: string;
  readonly data: Uint8Array;
}

export interface Page<Event> {
  readonly events: Event[];
  readonly isLast: boolean;
}

const PAGE_EVENTS = 256;
const PAGE_BYTES = 8 * 1024 * 1024;
/** The client gives reads no deadline. */
const READ_MS = 30_000;
const INVALID_ARGUMENT = 3;

/** The client for EventStoreDB. It talks to the leader alone, and its errors become refusals. */
export class Connection {
  private readonly client: EventStoreDBClient;
  private readonly options: BaseOptions;

  constructor(url: string) {
    // The client would print the password with its warnings, so it gets that apart from the URL.
    const [, discover = '', username, password = '', address = ''] =
      /^(?:esdb|kurrentdb)(\+discover)?:\/\/(?:([^:@]*):(.*)@)?(.*)$/.exec(url.trim()) ?? [];
    try {
      this.client = EventStoreDBClient.connectionString(`esdb${discover}://${address}`);
      const credentials = username && {
        username: decodeURIComponent(username),
        password: decodeURIComponent(password),
      };
      this.options = { requiresLeader: true, ...(credentials && { credentials }) };
    } catch (error) {
      throw new Refusal(
        'invalid',
        `CADRE_EVENTSTORE_URL must be like esdb://USER:PASSWORD@HOST:2113: ${messageOf(error)}`,
      );
    }
    avoidPitfalls(this.client);
  }

  /** Whether the event is now at this revision, by this call or by an earlier one. */
  async append(stream: string, revision: number, event: NewEvent): Promise<boolean> {
    const expectedRevision = revision === 0 ? NO_STREAM : BigInt(revision - 1);
    try {
      const options = { ...this.options, expectedRevision } as const;
      return (await this.client.appendToStream(stream, binaryEvent(event), options)).success;
    } catch (error) {
      if (error instanceof WrongExpectedVersionError) return false;
      throw refusalFor(error);
    }
  }

  async eventAt(stream: string, revision: number): Promise<RecordedEvent | undefined> {
    const options = { ...this.options, fromRevision: BigInt(revision), maxCount: 1 };
    const signal = AbortSignal.timeout(READ_MS);
    const { events } = await pageOf(this.client.readStream(stream, options, { signal })).catch(
      (error: unknown) => Promise.reject(refusalFor(error)),
    );
    return events.find((event) => event.revision === BigInt(revision));
  }

  /** The next events of `$all`, with the one at `from`. None if no event can be there. */
  async readAll(from: Position | undefined): Promise<Page<AllStreamRecordedEvent>> {
    const options = {
      ...this.options,
      fromPosition: from ?? START,
      maxCount: PAGE_EVENTS,
    } as const;
    try {
      return await pageOf(this.client.readAll(options, { signal: AbortSignal.timeout(READ_MS) }));
    } catch (error) {
      if (from && (error as { code?: unknown }).code === INVALID_ARGUMENT)
        return { events: [], isLast: true };
      throw refusalFor(error);
    }
  }
}

function avoidPitfalls(client: EventStoreDBClient): void {
  const inside = client as unknown as {
    supports: () => Promise<boolean>;
    handleError: (...args: unknown[]) => Promise<void>;
  };
  // Batched appends wait for ever, and when one client's fail, those of all in the process do.
  inside.supports = () => Promise.resolve(false);
  // Nobody awaits this, and it rejects when a cluster is not found, which would end the process.
  const { handleError } = inside;
  inside.handleError = (...args) => handleError(...args).catch(() => undefined);
}

async function pageOf<Event extends RecordedEvent>(
  read: StreamingRead<{ event?: Event }>,
): Promise<Page<Event>> {
  const events: Event[] = [];
  let bytes = 0;
  try {
    for await (const { event } of read) {
      if (!event) continue;
      events.push(event);
      if (event.data instanceof Uint8Array) bytes += event.data.length;
      // The first event is known already, so a page needs two to make progress.
      if (bytes > PAGE_BYTES && events.length > 1) return { events, isLast: false };
    }
    return { events, isLast: events.length < PAGE_EVENTS };
  } finally {
    read.cancel().catch(() => undefined);
  }
}

function refusalFor(error: unknown): Refusal {
  if (error instanceof AccessDeniedError) {
    return new Refusal(
      'unavailable',
      'EventStoreDB denies access: the user in CADRE_EVENTSTORE_URL must be able to read $all, and to write the streams that begin with cadre',
    );
  }
  if (error instanceof MaxAppendSizeExceededError) {
    return new Refusal(
      'over_limit',
      `over EventStoreDB's MaxAppendSize of ${error.maxAppendSize} bytes: set it to 1 MiB or more`,
    );
  }
  if (error instanceof StreamDeletedError)
    return new Refusal('wrong_state', `the stream ${error.streamName} was deleted in EventStoreDB`);
  return new Refusal(
    'unavailable',
    `cannot use EventStoreDB at CADRE_EVENTSTORE_URL: ${messageOf(error)}`,
  );
}
