import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Answers, isOutage, ReactsTo, type Prompt } from '@cadre/bus';
import {
  NotifierService,
  type Notice,
  type Plain,
  type Sink,
  type TestSinksRequest,
  type TestSinksResponse,
} from '@cadre/contracts';
import {
  beginAttempt,
  deliveryId,
  deliveryTo,
  dueDeliveries,
  endAttempt,
  linkTo,
  messageAggregate,
  sinkNamed,
  sinksToTest,
  testNotice,
  type SinkAnswer,
} from '@cadre/domain';
import { EventLog, sha256 } from '@cadre/event-log';
import { callOf, Logger, Settings } from '@cadre/platform';
import { Controller, type OnModuleDestroy } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { Lanes } from './lanes.js';
import { send } from './sinks/send.js';

/** How long a notifier that stops waits for its attempts, each of which may have arrived already. */
const GRACE_MS = 3_000;

/** Takes notices to their sinks. A prompt only queues work in its sink's lane, so no sink holds up anything else. */
@Controller()
export class SinkDeliveries implements OnModuleDestroy {
  private readonly lanes = new Lanes();
  private readonly stopping = new AbortController();
  private readonly stopped = new AbortController();
  private readonly total: Counter<'type' | 'outcome'>;

  constructor(
    private readonly log: EventLog,
    private readonly settings: Settings,
    private readonly logger: Logger,
    registry: Registry,
  ) {
    this.total = new Counter({
      name: 'cadre_deliveries_total',
      help: 'Attempts to deliver a notice to a sink. One that failed is made again, unless given up.',
      labelNames: ['type', 'outcome'],
      registers: [registry],
    });
    for (const type of ['webhook', 'slack', 'email'])
      for (const outcome of ['delivered', 'failed', 'given_up'])
        this.total.inc({ type, outcome }, 0);
  }

  @ReactsTo('message')
  async onMessage(prompt: Prompt): Promise<void> {
    const message = await this.log.load(messageAggregate, prompt);
    for (const { sink } of dueDeliveries(message, this.log.now())) {
      // Whatever goes wrong here, the delivery stays due, and the reconciler brings it back.
      this.lanes.add(`${prompt.workspace}.${sink}`, prompt.id, () =>
        this.attempt(prompt, sink).catch((err: unknown) =>
          this.logger[isOutage(err) ? 'warn' : 'error']({ err, sink }, 'a delivery was cut short'),
        ),
      );
    }
  }

  @Answers(NotifierService.method.testSinks)
  async testSinks(request: TestSinksRequest): Promise<Plain<TestSinksResponse>> {
    const { user, idempotencyKey = randomUUID() } = callOf(request.origin);
    const { workspace, config } = await this.log.workspace(request.workspace);
    const seed = sha256(`${workspace} ${idempotencyKey}`);
    const occasion = { id: `test-${seed.slice(0, 32)}`, timeMs: this.log.now() };
    const notice = testNotice(occasion, workspace, user);
    const results = sinksToTest(config, request.sink).map(async (sink) => {
      const answer = await this.send(workspace, sink, notice, []);
      const error = answer.kind === 'failed' ? answer.error : '';
      return { sink: sink.name, type: sink.kind.case ?? '', error };
    });
    return { results: await Promise.all(results) };
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    const grace = setTimeout(() => this.stopped.abort(), GRACE_MS);
    await this.lanes.drained();
    clearTimeout(grace);
  }

  private async attempt(prompt: Prompt, name: string): Promise<void> {
    if (this.stopping.signal.aborted) return;
    const workspace = await this.log.workspace(prompt.workspace);
    let claimed = false as boolean;
    const begun = await this.log.change(messageAggregate, prompt, prompt, (message) => {
      const facts = beginAttempt(message, workspace, name, this.log.now());
      claimed = facts.some((fact) => fact.case === 'deliveryAttempted');
      return facts;
    });
    const sink = sinkNamed(workspace.config, name);
    const attempt = deliveryTo(begun, name);
    if (!claimed || !sink || !attempt || !begun.notice) return;

    const answer = await this.send(prompt.workspace, sink, begun.notice, attempt.reached);
    const ended = await this.log.change(messageAggregate, prompt, prompt, (message) =>
      endAttempt(message, sink, attempt, answer, this.log.now()),
    );
    const failure = deliveryTo(ended, name)?.stage === 'given_up' ? 'given_up' : 'failed';
    const outcome = answer.kind === 'taken' ? 'delivered' : failure;
    this.total.inc({ type: sink.kind.case, outcome });
    if (answer.kind === 'taken') return;

    const delivery = deliveryId(prompt.id, name);
    this.logger.warn(
      { workspace: prompt.workspace, delivery, outcome, cause: answer.error },
      'a sink did not take a notice',
    );
    // A sink that asks for a pause means all of its notices, so its lane waits too.
    if (answer.waitMs)
      await sleep(answer.waitMs, undefined, { signal: this.stopping.signal }).catch(
        () => undefined,
      );
  }

  private send(
    workspace: string,
    sink: Plain<Sink>,
    notice: Plain<Notice>,
    reached: readonly string[],
  ): Promise<SinkAnswer> {
    const { publicUrl, variables } = this.settings;
    const link = linkTo(notice, workspace, publicUrl);
    return send(sink, { workspace, notice, link, reached, variables, signal: this.stopped.signal });
  }
}
