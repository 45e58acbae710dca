import { fromBinary } from '@bufbuild/protobuf';
import { CommitSchema } from '@cadre/contracts';
import { AckPolicy, DeliverPolicy, nanos, type ConsumerMessages, type JsMsg, type KV } from 'nats';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import { Counter, Histogram, type Registry } from 'prom-client';
import type { Bus } from '../bus.js';
import { LOG_STREAM, logSubject, WAKES_HEADER } from '../log-stream.js';
import { isOutage, jetStreamCode } from '../nats-errors.js';
import { openParked } from '../streams.js';
import { PassedCommits } from './passed-commits.js';
import type { Delivered, Prompt } from './patterns.js';

export interface ConsumerOptions {
  readonly bus: Bus;
  readonly service: string;
  readonly logger: Logger;
  readonly registry: Registry;
}

const ACK_WAIT_MS = 10_000;
const DELIVERIES_BEFORE_PARKING = 6;
const UNPARK_MS = 60_000;
const CONSUMER_EXISTS = 10148;

/** A service's durable place in the log. A commit is acknowledged only once its handler has finished. */
export class CommitConsumer {
  private readonly handling = new PQueue({ concurrency: 64 });
  private readonly held = new Set<JsMsg>();
  private readonly passed = new PassedCommits();
  private readonly seconds: Histogram<'kind' | 'outcome'>;
  private readonly parkedTotal: Counter;
  private messages?: ConsumerMessages;
  private keepAlive?: NodeJS.Timeout;
  private unparking?: NodeJS.Timeout;

  constructor(
    private readonly options: ConsumerOptions,
    private readonly handle: (kind: string, prompt: Prompt) => Promise<void>,
  ) {
    const registers = [options.registry];
    this.seconds = new Histogram({
      name: 'cadre_commit_handling_seconds',
      help: 'Time to handle one commit.',
      labelNames: ['kind', 'outcome'],
      registers,
    });
    this.parkedTotal = new Counter({
      name: 'cadre_commits_parked_total',
      help: 'Commits set aside because their handler kept failing.',
      registers,
    });
  }

  async start(kinds: readonly string[]): Promise<void> {
    const { bus, service } = this.options;
    const parked = await openParked(bus);
    const config = {
      durable_name: service,
      filter_subjects: kinds.map((kind) => logSubject({ kind })),
      deliver_policy: DeliverPolicy.All,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_WAIT_MS),
      max_ack_pending: 1_000,
    };
    await bus.manager.consumers.add(LOG_STREAM, config).catch((error: unknown) => {
      // An earlier version of the service made it, with other kinds.
      if (jetStreamCode(error) !== CONSUMER_EXISTS) throw error;
      return bus.manager.consumers.update(LOG_STREAM, service, config);
    });
    const consumer = await bus.jetStream.consumers.get(LOG_STREAM, service);
    this.messages = await consumer.consume({
      max_messages: 256,
      expires: 10_000,
      callback: (message) => this.receive(message, parked),
    });
    this.keepAlive = setInterval(
      () => this.held.forEach((message) => message.working()),
      ACK_WAIT_MS / 3,
    );
    const unpark = (): void => void this.handling.add(() => this.replay(parked));
    this.unparking = setInterval(unpark, UNPARK_MS);
    unpark();
  }

  async stop(): Promise<void> {
    this.messages?.stop();
    clearInterval(this.unparking);
    await this.handling.onIdle();
    clearInterval(this.keepAlive);
  }

  private receive(message: JsMsg, parked: KV): void {
    if (!message.headers?.get(WAKES_HEADER).split(',').includes(this.options.service)) {
      this.passed.keep(message.subject, message.seq, message.data);
      message.ack();
      return;
    }
    const earlier = this.passed.take(message.subject);
    this.held.add(message);
    void this.handling.add(async () => {
      try {
        await this.deliver(message.seq, message.data, earlier);
        message.ack();
      } catch (error) {
        await this.retryOrPark(message, error, parked);
      } finally {
        this.held.delete(message);
      }
    });
  }

  private async deliver(
    position: number,
    bytes: Uint8Array,
    earlier?: Delivered['earlier'],
  ): Promise<void> {
    const commit = fromBinary(CommitSchema, bytes);
    const stopTimer = this.seconds.startTimer({ kind: commit.aggregateKind });
    try {
      await this.handle(commit.aggregateKind, {
        workspace: commit.workspace,
        id: commit.aggregateId,
        cause: commit.id,
        delivered: { position, commit, bytes, earlier },
      });
      stopTimer({ outcome: 'handled' });
    } catch (error) {
      stopTimer({ outcome: 'failed' });
      throw error;
    }
  }

  private async retryOrPark(message: JsMsg, error: unknown, parked: KV): Promise<void> {
    const { logger, service } = this.options;
    const { deliveryCount } = message.info;
    const fields = { err: error, subject: message.subject, position: message.seq, deliveryCount };
    if (isOutage(error) || deliveryCount < DELIVERIES_BEFORE_PARKING) {
      logger.warn(fields, 'a commit will be handled again');
      message.nak(Math.min(100 * 2 ** deliveryCount, ACK_WAIT_MS));
      return;
    }
    try {
      await parked.put(`${service}.${message.seq}`, message.data);
      message.ack();
      this.parkedTotal.inc();
      logger.error(fields, 'a commit was parked');
    } catch (parkingError) {
      logger.error({ ...fields, err: parkingError }, 'a commit could not be parked');
    }
  }

  /** The cause may have passed, as a full disk does, or a new version may have brought the fix. */
  private async replay(parked: KV): Promise<void> {
    const { logger, service } = this.options;
    const complain = (err: unknown): void => logger.error({ err }, 'a parked commit still fails');
    try {
      const keys: string[] = [];
      for await (const key of await parked.keys(`${service}.*`)) keys.push(key);
      for (const key of keys) {
        const entry = await parked.get(key);
        if (entry?.operation === 'PUT')
          await this.deliver(Number(key.split('.')[1]), entry.value).then(
            () => parked.purge(key),
            complain,
          );
      }
    } catch (error) {
      complain(error);
    }
  }
}
