import {
  createInbox,
  ErrorCode,
  NatsError,
  type Msg,
  type MsgHdrs,
  type NatsConnection,
  type Payload,
} from 'nats';

const NO_RESPONDERS = 503;

export interface Asking {
  readonly headers?: MsgHdrs | undefined;
  readonly timeoutMs: number;
  /** Ends the wait. A request that was already sent is still carried out. */
  readonly signal?: AbortSignal | undefined;
}

interface Pending {
  readonly subject: string;
  readonly take: (reply: Msg) => void;
  readonly fail: (error: Error) => void;
}

/**
 * Matches replies to requests. The client's own requests build an error, stack trace and all, for
 * each one that succeeds, which took a tenth of the services' time.
 */
export class Inbox {
  private readonly prefix: string;
  private readonly pending = new Map<string, Pending>();
  private count = 0;

  constructor(
    private readonly connection: NatsConnection,
    prefix?: string,
  ) {
    this.prefix = createInbox(prefix);
    connection.subscribe(`${this.prefix}.*`, {
      callback: (error, reply) => {
        if (!error) this.pending.get(reply.subject)?.take(reply);
      },
    });
    void connection
      .closed()
      .then(() => this.fail(NatsError.errorForCode(ErrorCode.ConnectionClosed)));
  }

  /** Gives what `read` first makes of a reply. For all but the last of several, that is undefined. */
  ask<Answer>(
    subject: string,
    data: Payload,
    { headers, timeoutMs, signal }: Asking,
    read: (reply: Msg) => Answer | undefined,
  ): Promise<Answer> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const reply = `${this.prefix}.${++this.count}`;
      this.connection.publish(subject, data, { reply, headers });
      const end = (): void => {
        this.pending.delete(reply);
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
      };
      const fail = (error: Error): void => {
        end();
        reject(error);
      };
      const take = (message: Msg): void => {
        try {
          if (message.data.length === 0 && message.headers?.code === NO_RESPONDERS)
            throw NatsError.errorForCode(ErrorCode.NoResponders);
          const answer = read(message);
          if (answer === undefined) return;
          end();
          resolve(answer);
        } catch (error) {
          fail(error as Error);
        }
      };
      const abort = (): void => fail(signal?.reason as Error);
      const timer = setTimeout(() => fail(NatsError.errorForCode(ErrorCode.Timeout)), timeoutMs);
      signal?.addEventListener('abort', abort);
      this.pending.set(reply, { subject, take, fail });
    });
  }

  /** Ends the waits that no reply can end: all of them, or those on one subject. */
  fail(error: NatsError, subject?: string): void {
    for (const each of this.pending.values())
      if ((subject ?? each.subject) === each.subject) each.fail(error);
  }
}
