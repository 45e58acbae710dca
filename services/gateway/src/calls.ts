import { Logger, Settings } from '@cadre/platform';
import {
  Code,
  createContextKey,
  type ConnectError,
  type HandlerContext,
} from '@connectrpc/connect';
import { Injectable } from '@nestjs/common';
import { Histogram, Registry } from 'prom-client';
import { Admission, type Request } from './admission.js';
import type { Admitted, Answering } from './api/api.js';
import { CallLimits } from './call-limits.js';
import { validate } from './request-rules.js';
import { hasHungUp, statusOf, statusOfAbandoned } from './status-codes.js';

type Reply = Record<string, unknown>;
export type Unary = (request: Request, call: Answering) => Promise<Reply>;
export type Streaming = (request: Request, signal: AbortSignal) => AsyncIterable<Reply>;

/** The address that a call comes from. */
export const PEER = createContextKey('');

/** How long a revoked token can keep a stream open. */
const READMIT_MS = 5_000;

/** What happens around every call: admission, limits, validation, its deadline and its status. */
@Injectable()
export class Calls {
  private readonly limits: CallLimits;
  private readonly seconds: Histogram<'method' | 'code'>;

  constructor(
    private readonly logger: Logger,
    private readonly admission: Admission,
    settings: Settings,
    registry: Registry,
  ) {
    this.limits = new CallLimits(settings.variables);
    this.seconds = new Histogram({
      name: 'cadre_api_call_seconds',
      help: 'Time to answer a call.',
      labelNames: ['method', 'code'],
      registers: [registry],
    });
  }

  async answer(handle: Unary, request: Request, context: HandlerContext): Promise<Reply> {
    const { method, signal } = context;
    const stopTimer = this.seconds.startTimer({ method: method.name });
    try {
      const reply = await unlessAborted(signal, async () => {
        const { call } = await this.accept(request, context);
        return handle(request, { signal, ...call });
      });
      stopTimer({ code: 'OK' });
      return reply;
    } catch (error) {
      const status = this.statusOf(error, context);
      stopTimer({ code: Code[status.code] });
      throw status;
    }
  }

  async *stream(
    handle: Streaming,
    request: Request,
    context: HandlerContext,
  ): AsyncIterable<Reply> {
    const over = new AbortController();
    context.signal.addEventListener('abort', () => over.abort());
    try {
      const { caller } = await this.accept(request, context);
      this.limits.holdStream(caller, over.signal);
      const replies = handle(request, over.signal)[Symbol.asyncIterator]();
      const timer = setInterval(
        () =>
          void this.admission.admit(request, context).catch((error: unknown) => over.abort(error)),
        READMIT_MS,
      );
      // A reader that stalls and then leaves never resumes this generator, so `finally` will not do.
      over.signal.addEventListener('abort', () => {
        clearInterval(timer);
        replies.return?.().catch(() => undefined);
      });
      yield* { [Symbol.asyncIterator]: () => replies };
      over.signal.throwIfAborted();
    } catch (error) {
      throw hasHungUp(error) ? error : this.statusOf(error, context);
    } finally {
      over.abort();
    }
  }

  private async accept(
    request: Request,
    context: HandlerContext,
  ): Promise<{ call: Admitted; caller: string }> {
    const peer = context.values.get(PEER);
    const call = await this.limits.authenticating(
      peer,
      context.requestHeader.get('authorization') ?? '',
      () => this.admission.admit(request, context),
    );
    const caller = `${request.workspace ?? ''} ${call.user || peer}`;
    this.limits.countCall(caller);
    validate(context.method.input, request);
    context.signal.throwIfAborted();
    return { call, caller };
  }

  private statusOf(err: unknown, { method, signal }: HandlerContext): ConnectError {
    const status = signal.aborted ? statusOfAbandoned(signal) : statusOf(err);
    if (status.code === Code.Internal)
      this.logger.error({ err, method: method.name }, 'a call failed');
    return status;
  }
}

/** Stops waiting for the work, which finishes any write that it has begun. */
function unlessAborted<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abandon = (): void => reject(statusOfAbandoned(signal));
    signal.addEventListener('abort', abandon);
    void work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abandon));
  });
}
