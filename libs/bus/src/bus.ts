import {
  create,
  fromBinary,
  toBinary,
  type DescMessage,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
} from '@bufbuild/protobuf';
import { messageOf, Refusal } from '@cadre/domain';
import {
  connect,
  ErrorCode,
  Events,
  NatsError,
  type JetStreamClient,
  type JetStreamManager,
  type NatsConnection,
} from 'nats';
import { Inbox } from './inbox.js';
import { replyReader, requestSubject } from './request-frames.js';
import { retried } from './retried.js';

export interface BusOptions {
  readonly url: string;
  readonly token?: string | undefined;
  readonly user?: string | undefined;
  readonly password?: string | undefined;
  /** Shown in the server's list of connections. */
  readonly name: string;
  /** Copies of every stream: 1 on one machine, 3 on a cluster. */
  readonly replicas: number;
}

export interface CallOptions {
  readonly timeoutMs?: number;
  /** Ends the wait. A request that was already sent is still carried out. */
  readonly signal?: AbortSignal;
}

/** A service's connection to NATS, with typed requests to other services. */
export class Bus {
  readonly jetStream: JetStreamClient;
  private online = true;

  private constructor(
    readonly connection: NatsConnection,
    readonly manager: JetStreamManager,
    readonly inbox: Inbox,
    readonly replicas: number,
  ) {
    this.jetStream = connection.jetstream();
    void this.followStatus();
  }

  static async connect({ url, token, user, password, name, replicas }: BusOptions): Promise<Bus> {
    let connection: NatsConnection | undefined;
    // With an inbox of its own, a user can be kept from reading the replies to others.
    const inboxPrefix = user && `_INBOX.${user}`;
    try {
      connection = await connect({
        servers: url.split(','),
        token,
        ...(user && { user, pass: password, inboxPrefix }),
        // The client ignores the scheme, and would send the password to a server without TLS.
        ...(url.includes('tls://') && { tls: {} }),
        name,
        maxReconnectAttempts: -1,
        // A server that is about to learn a new password must not end the connection for good.
        ignoreAuthErrorAbort: true,
        reconnectTimeWait: 500,
        noAsyncTraces: true,
      });
      const manager = await connection.jetstreamManager();
      return new Bus(connection, manager, new Inbox(connection, inboxPrefix), replicas);
    } catch (error) {
      await connection?.close();
      throw new Refusal(
        'unavailable',
        `cannot use JetStream at CADRE_NATS_URL: ${messageOf(error)}`,
      );
    }
  }

  get connected(): boolean {
    return this.online && !this.connection.isClosed();
  }

  /** Asks one replica of a service. Its refusals are thrown here as they were there. */
  async call<Input extends DescMessage, Output extends DescMessage>(
    method: DescMethodUnary<Input, Output>,
    request: MessageInitShape<Input>,
    { timeoutMs = 30_000, signal }: CallOptions = {},
  ): Promise<MessageShape<Output>> {
    signal?.throwIfAborted();
    const bytes = toBinary(method.input, create(method.input, request));
    const ask = (): Promise<Uint8Array> =>
      this.inbox.ask(requestSubject(method), bytes, { timeoutMs, signal }, replyReader());
    try {
      // A request that nobody received is safe to repeat while its service starts.
      const reply = await retried(ask, (error) => hasCode(error, ErrorCode.NoResponders), {
        retries: 6,
        minTimeout: 100,
        signal,
      });
      return fromBinary(method.output, reply);
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof NatsError)) throw error;
      if (hasCode(error, ErrorCode.Timeout))
        throw new Refusal('unavailable', 'a service took too long to answer');
      if (hasCode(error, ErrorCode.MaxPayloadExceeded))
        throw new Refusal(
          'over_limit',
          "over the limit for one request, nats-server's max_payload",
        );
      throw new Refusal('unavailable', `${method.parent.name} does not answer (${error.message})`);
    }
  }

  async close(): Promise<void> {
    if (this.connected) await this.connection.flush().catch(() => undefined);
    await this.connection.close();
  }

  private async followStatus(): Promise<void> {
    for await (const { type, permissionContext: denied } of this.connection.status()) {
      if (type === Events.Disconnect) this.online = false;
      if (type === Events.Reconnect) this.online = true;
      if (denied?.operation === 'publish') {
        const problem = `Permissions Violation for Publish to "${denied.subject}"`;
        this.inbox.fail(new NatsError(problem, ErrorCode.PermissionsViolation), denied.subject);
      }
    }
  }
}

function hasCode(error: unknown, code: string): boolean {
  return error instanceof NatsError && error.code === code;
}
