import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { create, fromBinary, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import { type Bus, ensureStream, isOutage, jetStreamCode } from '@cadre/bus';
import {
  type ForgeFinished,
  type GenerateRequest,
  GenerateRequestSchema,
  type GenerateResponse,
  GenerateResponseSchema,
} from '@cadre/contracts';
import { messageOf, Refusal, type RefusalCode } from '@cadre/domain';
import { AckPolicy, type JsMsg, nanos, NatsError, RetentionPolicy, type Subscription } from 'nats';
import pRetry from 'p-retry';

const STREAM = 'CADRE_FORGE';
const CONSUMER = 'forge';
const ROLL_CALL = 'cadre.forge.present';
const jobSubject = (id: string): string => `cadre.forge.job.${id}`;
const callerSubject = (id: string): string => `cadre.forge.caller.${id}`;
const workerSubject = (id: string): string => `cadre.forge.worker.${id}`;

const PROBE_EVERY_MS = 500;
/** A peer that died is missed at once. This is for one that hangs, or whose machine vanished. */
const PROBE_TIMEOUT_MS = 30_000;
const PULL_MS = 5_000;
const NO_SUCH_MESSAGE = 10037;
const HEADER_ROOM = 1024;

export type ForgeEvent = GenerateResponse['kind'];

export interface ForgeJob {
  readonly request: GenerateRequest;
  /** Aborts when the caller cancels or is gone. */
  readonly signal: AbortSignal;
  readonly send: (event: MessageInitShape<typeof GenerateResponseSchema>['kind']) => void;
}

/**
 * Both ends of the Forge's work queue. A job is taken once. While it lives each end listens on a
 * subject of its own and probes the other's, so leaving is all it takes to cancel.
 */
export class ForgeQueue {
  constructor(private readonly bus: Bus) {}

  /** Rejects with the signal's reason, with the Forge's refusal, or as `unavailable`. */
  async submit(
    request: MessageInitShape<typeof GenerateRequestSchema>,
    onEvent: (event: ForgeEvent) => void,
    signal: AbortSignal,
  ): Promise<ForgeFinished> {
    const bytes = toBinary(GenerateRequestSchema, create(GenerateRequestSchema, request));
    if (bytes.length + HEADER_ROOM > (this.bus.connection.info?.max_payload ?? Infinity)) {
      throw new Refusal('over_limit', `too large for the model's context: ${bytes.length} bytes`);
    }
    signal.throwIfAborted();
    const id = randomUUID();
    const over = new AbortController();
    const live = AbortSignal.any([signal, over.signal]);
    let replies: Subscription | undefined;
    try {
      return await new Promise((resolve, reject) => {
        live.addEventListener('abort', () => reject(live.reason as Error));
        replies = this.listen(callerSubject(id), (data) => {
          const event = fromBinary(GenerateResponseSchema, data).kind;
          if (event.case === 'finished') resolve(event.value);
          else if (event.case !== 'refused') onEvent(event);
          else reject(new Refusal(event.value.code as RefusalCode, event.value.message));
        });
        this.enqueueAndWatch(id, bytes, live).catch(reject);
      });
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof NatsError)) throw error;
      throw new Refusal('unavailable', `the Forge cannot be reached (${messageOf(error)})`);
    } finally {
      over.abort();
      replies?.unsubscribe();
    }
  }

  /** Makes the queue, where it is missing. */
  async prepare(): Promise<void> {
    await ensureStream(this.bus, {
      name: STREAM,
      subjects: [jobSubject('*')],
      retention: RetentionPolicy.Workqueue,
    });
  }

  /** Answers callers' roll calls until the signal aborts. */
  async join(signal: AbortSignal): Promise<void> {
    await this.prepare();
    await this.bus.manager.consumers.add(STREAM, {
      durable_name: CONSUMER,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(PULL_MS),
    });
    const present = this.listen(ROLL_CALL);
    signal.addEventListener('abort', () => present.unsubscribe());
    await this.bus.connection.flush();
  }

  /** How many jobs wait for an instance. */
  async depth(): Promise<number> {
    return (await this.bus.manager.consumers.info(STREAM, CONSUMER)).num_pending;
  }

  /** Waits a while for one job, and has it done. */
  async take(work: (job: ForgeJob) => Promise<void>, signal: AbortSignal): Promise<void> {
    const consumer = await this.bus.jetStream.consumers.get(STREAM, CONSUMER);
    const pull = await consumer.fetch({ max_messages: 1, expires: PULL_MS });
    const stop = (): void => pull.stop();
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    const taken: JsMsg[] = [];
    try {
      for await (const message of pull) taken.push(message);
    } finally {
      signal.removeEventListener('abort', stop);
    }
    for (const message of taken) await this.serve(message, work);
  }

  private async serve(message: JsMsg, work: (job: ForgeJob) => Promise<void>): Promise<void> {
    const id = message.subject.slice(jobSubject('').length);
    const probes = this.listen(workerSubject(id));
    const over = new AbortController();
    try {
      await message.ackAck();
      const wanted = (): Promise<boolean> => this.answers(callerSubject(id));
      if (!(await wanted())) return;
      const gone = (): void => over.abort(new Refusal('unavailable', 'the Forge lost its caller'));
      pollWhile(wanted, over.signal).then(gone, gone);
      await work({
        request: fromBinary(GenerateRequestSchema, message.data),
        signal: over.signal,
        send: (kind) => {
          const response = create(GenerateResponseSchema, { kind });
          this.bus.connection.publish(
            callerSubject(id),
            toBinary(GenerateResponseSchema, response),
          );
        },
      });
    } finally {
      over.abort();
      probes.unsubscribe();
    }
  }

  private async enqueueAndWatch(
    id: string,
    request: Uint8Array,
    signal: AbortSignal,
  ): Promise<never> {
    const requireForge = async (): Promise<void> => {
      if (await this.answers(ROLL_CALL)) return;
      throw new Refusal('unavailable', 'no Forge is running: start one with `cadre serve forge`');
    };
    // One may be starting just now.
    await pRetry(requireForge, { retries: 5, minTimeout: 100, signal });
    const { seq } = await this.bus.jetStream.publish(jobSubject(id), request);

    // An instance listens before it takes a job off the queue, so in this order no job is missed.
    await pollWhile(() => requireForge().then(() => this.isQueued(seq)), signal);
    await pollWhile(() => this.answers(workerSubject(id)), signal);
    throw new Refusal('unavailable', 'the Forge stopped in the middle of a job');
  }

  private async isQueued(seq: number): Promise<boolean> {
    try {
      await this.bus.manager.streams.getMessage(STREAM, { seq });
      return true;
    } catch (error) {
      if (jetStreamCode(error) === NO_SUCH_MESSAGE) return false;
      throw error;
    }
  }

  /** Answers probes, and passes on every other message. */
  private listen(subject: string, onMessage?: (data: Uint8Array) => void): Subscription {
    return this.bus.connection.subscribe(subject, {
      callback: (error, message) => {
        if (!error && !message.respond()) onMessage?.(message.data);
      },
    });
  }

  private async answers(subject: string): Promise<boolean> {
    try {
      await this.bus.connection.request(subject, undefined, { timeout: PROBE_TIMEOUT_MS });
      return true;
    } catch (error) {
      if (isOutage(error)) return false;
      throw error;
    }
  }
}

async function pollWhile(holds: () => Promise<boolean>, signal: AbortSignal): Promise<void> {
  while (await holds()) await setTimeout(PROBE_EVERY_MS, undefined, { signal });
}
