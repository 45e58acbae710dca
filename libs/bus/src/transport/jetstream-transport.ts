import { create, fromBinary, toBinary, type DescMethod } from '@bufbuild/protobuf';
import { Refusal } from '@cadre/domain';
import { Catch, type RpcExceptionFilter } from '@nestjs/common';
import { Server, type CustomTransportStrategy, type MessageHandler } from '@nestjs/microservices';
import type { Msg, Subscription } from 'nats';
import PQueue from 'p-queue';
import { isObservable, lastValueFrom, throwError, type Observable } from 'rxjs';
import { sendError, sendReply } from '../request-frames.js';
import { CommitConsumer, type ConsumerOptions } from './commit-consumer.js';
import type { Prompt } from './patterns.js';

/** Nest would replace a handler's error with a generic one, and the transport needs the real one. */
@Catch()
export class PassErrorsOn implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/** Carries commits from JetStream to `@ReactsTo` methods, and requests to `@Answers` methods. */
export class JetStreamTransport extends Server implements CustomTransportStrategy {
  override readonly propagatesEventHandlerErrors = true;
  private readonly subscriptions: Subscription[] = [];
  private readonly answering = new PQueue();
  private consumer?: CommitConsumer;

  constructor(private readonly options: ConsumerOptions) {
    super();
  }

  get reactsToCommits(): boolean {
    return this.consumer !== undefined;
  }

  listen(done: (error?: unknown) => void): void {
    this.start().then(() => done(), done);
  }

  async close(): Promise<void> {
    for (const subscription of this.subscriptions.splice(0)) subscription.unsubscribe();
    await Promise.all([this.consumer?.stop(), this.answering.onIdle()]);
  }

  /** Hands a prompt to its handler and waits for the outcome. */
  async prompt(kind: string, prompt: Prompt): Promise<void> {
    const handler = this.messageHandlers.get(kind);
    if (handler) await invoke(handler, prompt);
  }

  on(): never {
    throw new Error('The transport emits no events: watch Bus.connection instead.');
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Nest's signature
  unwrap<Connection>(): Connection {
    return this.options.bus.connection as Connection;
  }

  private async start(): Promise<void> {
    const { bus, service } = this.options;
    const kinds: string[] = [];
    for (const [pattern, handler] of this.messageHandlers) {
      if (handler.isEventHandler) {
        kinds.push(pattern);
        continue;
      }
      const callback = (error: unknown, request: Msg): void => {
        if (!error) void this.answering.add(() => this.answer(handler, request));
      };
      this.subscriptions.push(bus.connection.subscribe(pattern, { queue: service, callback }));
    }
    if (kinds.length > 0) {
      this.consumer = new CommitConsumer(this.options, (kind, prompt) => this.prompt(kind, prompt));
      await this.consumer.start(kinds);
    }
    await bus.connection.flush();
  }

  private async answer(handler: MessageHandler, request: Msg): Promise<void> {
    const { method } = handler.extras as { method: DescMethod };
    try {
      const reply = await invoke(handler, fromBinary(method.input, request.data));
      sendReply(
        request,
        toBinary(
          method.output,
          create(method.output, reply as Record<string, unknown> | undefined),
        ),
      );
    } catch (error) {
      if (!(error instanceof Refusal))
        this.options.logger.error({ err: error, method: method.name }, 'a request failed');
      sendError(request, error);
    }
  }
}

/** A handler that throws resolves all the same, to an observable that holds the error. */
async function invoke(handler: MessageHandler, data: unknown): Promise<unknown> {
  const result: unknown = await handler(data);
  return isObservable(result) ? lastValueFrom(result, { defaultValue: undefined }) : result;
}
