import { constants } from 'node:os';
import { Bus, isBusOutage, publishOutput, type Prompt } from '@cadre/bus';
import type { Fact } from '@cadre/contracts';
import {
  approvedAction,
  awaitsLanding,
  clipStart,
  finishAction,
  intendAction,
  issueAggregate,
  messageOf,
  requireSource,
  secretNames,
  type ActionResult,
  type Issue,
} from '@cadre/domain';
import { EventLog, KeyedQueue } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { Logger, SANDBOX } from '@cadre/platform';
import { failureOf, setUp, shell, type Sandbox, type StepResult } from '@cadre/sandbox';
import { Inject, Injectable } from '@nestjs/common';
import { TurnKeeper } from './turn-keeper.js';

/** How a shell reports that its command was killed, as by the kernel for want of memory. */
const KILLED_STATUSES = [128 + constants.signals.SIGKILL, 128 + constants.signals.SIGTERM];

/** Runs approved actions on the landed tip, one at a time per action, and never twice. */
@Injectable()
export class Actions {
  private readonly byAction = new KeyedQueue();
  private readonly queued = new Set<string>();

  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
    private readonly mirrors: Mirrors,
    private readonly turns: TurnKeeper,
    private readonly logger: Logger,
    @Inject(SANDBOX) private readonly sandbox: Sandbox,
  ) {}

  add({ workspace, id, action }: Issue, prompt: Prompt): void {
    const key = `${workspace}.${id}`;
    if (this.queued.has(key)) return;
    this.queued.add(key);
    const identity = `action ${workspace} ${action}`;
    void this.byAction
      .run(identity, () =>
        this.turns.during(identity, prompt, (signal) => this.settle(prompt, signal)),
      )
      .catch(
        (err: unknown) =>
          this.turns.stopped ||
          this.logger.error({ err, issue: id }, 'an action could not be recorded'),
      )
      .finally(() => this.queued.delete(key));
  }

  private async settle(prompt: Prompt, signal: AbortSignal): Promise<void> {
    const issue = await this.log.load(issueAggregate, prompt);
    if (!awaitsLanding(issue)) return;
    const unknown = (why: string): ActionResult => ({
      kind: 'unknown',
      text: `The action ${issue.action} was started, but ${why}.`,
    });
    // Whoever recorded that intent had this turn then, and is gone now.
    const result =
      issue.intents.length > 0
        ? unknown('its worker was lost before it ended')
        : await this.run(issue, prompt, signal).catch(
            async (error: unknown): Promise<ActionResult> => {
              if ((await this.log.load(issueAggregate, prompt)).intents.length > 0)
                return unknown(`it was cut short (${messageOf(error)})`);
              signal.throwIfAborted();
              if (isBusOutage(error)) throw error;
              return {
                kind: 'failed',
                text: `The action ${issue.action} could not start: ${messageOf(error)}`,
              };
            },
          );
    if (result)
      await this.log.change(issueAggregate, prompt, prompt, (current) =>
        finishAction(current, result),
      );
  }

  /** Undefined when it was cancelled before it could start. */
  private async run(
    issue: Issue,
    prompt: Prompt,
    signal: AbortSignal,
  ): Promise<ActionResult | undefined> {
    const workspace = await this.log.workspace(issue.workspace);
    const { config } = workspace;
    const action = approvedAction(issue, workspace);
    if (!action)
      return {
        kind: 'failed',
        text: `The action ${issue.action} is no longer what was approved, so it did not run. Ask for it again.`,
      };
    const source = requireSource(workspace, action.source);
    const mirror = await this.mirrors.open(source);
    const commit = await mirror.tip();
    const onOutput = (text: string): void =>
      publishOutput(this.bus, issue.workspace, issue.plan || issue.parent || issue.id, {
        issue: issue.id,
        run: '',
        member: 'integrator',
        text,
      });
    // Its caches are apart from those of checks, where code that an agent wrote has had the chance to write.
    await using job = await this.sandbox.open({
      mode: config.sandbox,
      workspace: `${issue.workspace} actions`,
      checkout: { source, mirror, commit },
      redacts: secretNames(config),
      signal,
      onOutput,
    });
    const name = `The action ${action.name}, on ${commit.slice(0, 10)},`;
    const setUpFailure = await setUp(job, source, config);
    if (setUpFailure) return { kind: 'failed', text: `${name} did not run: ${setUpFailure}` };

    // An intent that is there already is that of an integrator which has taken this turn over.
    let intent: Fact[] = [];
    await this.log.change(
      issueAggregate,
      prompt,
      prompt,
      (current) => (intent = intendAction(current, commit)),
    );
    if (intent.length === 0) return undefined;
    const result = await job.run({
      command: shell(action.command),
      secrets: action.secrets,
      network: action.network,
      timeoutMs: config.runTimeoutMs,
    });
    const failure = failureOf(result);
    if (failure === undefined)
      return {
        kind: 'succeeded',
        text: `${name} succeeded.\n${clipStart(result.output.trim(), 4_000)}`.trim(),
      };
    return { kind: wasCutShort(result) ? 'unknown' : 'failed', text: `${name} ${failure}` };
  }
}

/** A command that something else ended has not said how far it got. */
function wasCutShort({ ending, exitCode }: StepResult): boolean {
  return ending === 'exited' ? KILLED_STATUSES.includes(exitCode) : ending !== 'not_started';
}
