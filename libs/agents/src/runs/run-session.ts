import { publishOutput, type BlobStore, type Bus } from '@cadre/bus';
import type { Plain, RunRecord } from '@cadre/contracts';
import {
  clip,
  LIMITS,
  memberWithId,
  passedCap,
  runtimeNamed,
  secretNames,
  type Claim,
  type Setback,
  type Stamp,
  type Workspace,
} from '@cadre/domain';
import type { CheckoutSpec, Job, Sandbox } from '@cadre/sandbox';
import { promptFor } from '../prompts/prompt.js';
import type { Report } from '../report.js';
import { runtimeFor } from '../runtime-for.js';
import type { CadreTool, Guard, Outage, Spending, Task, Workbench } from '../runtime-port.js';
import { ReportDesk } from '../tools/report-desk.js';
import type { Allowance } from './budgets.js';

export interface SessionOptions {
  readonly bus: Bus;
  readonly blobs: BlobStore;
  readonly sandbox: Sandbox;
  readonly workspace: Workspace;
  /** The issue, plan or member's session, and the plan or lone issue that it works for. */
  readonly subject: Stamp;
  readonly correlation: string;
  readonly run: Claim;
  readonly allowance: Allowance;
  readonly signal: AbortSignal;
}

export interface Turn {
  readonly task: Task;
  readonly job: Job;
  /** Beside `report` and `delegate`, which every run has. */
  readonly tools: readonly CadreTool[];
  /** False when the job is an empty folder. */
  readonly hasCheckout: boolean;
  readonly workbench?: Workbench;
  readonly guard?: Guard;
}

const { max: OUTPUT_LIMIT, text: OUTPUT_LIMIT_TEXT } = LIMITS['agent output'];
const GUIDELINES_CHARACTERS = 32_000;
const UNGUARDED: Guard = {
  refusing: false,
  judge: () => Promise.resolve({ allowed: true, text: '' }),
};

/** One claimed run: its jobs, its member's turn, its output and spending, and the record that it leaves. */
export class RunSession {
  readonly workspace: Workspace;
  readonly run: Claim;
  readonly signal: AbortSignal;
  spent: Spending = {};
  model = '';
  /** Set when the provider turned the run away. */
  outage?: Outage;
  /** Set, just before `signal` aborts, when the run passes its cap. */
  overspent?: string | undefined;

  private readonly stop = new AbortController();
  private readonly started = performance.now();
  private readonly transcript: string[] = [];
  private transcriptBytes = 0;
  private prompt = '';

  constructor(private readonly options: SessionOptions) {
    this.workspace = options.workspace;
    this.run = options.run;
    this.signal = AbortSignal.any([options.signal, this.stop.signal]);
  }

  /** Shows text to watchers, and keeps it. */
  readonly say = (text: string): void => {
    if (this.transcriptBytes > OUTPUT_LIMIT) return;
    this.transcriptBytes += Buffer.byteLength(text);
    const shown =
      this.transcriptBytes > OUTPUT_LIMIT ? `\n[output past ${OUTPUT_LIMIT_TEXT} was cut]\n` : text;
    this.transcript.push(shown);
    const { bus, subject, correlation, run } = this.options;
    publishOutput(bus, subject.workspace, correlation, {
      issue: subject.id,
      run: run.id,
      member: run.member,
      text: shown,
    });
  };

  openJob(checkout?: CheckoutSpec): Promise<Job> {
    const { workspace, signal } = this;
    return this.options.sandbox.open({
      mode: workspace.config.sandbox,
      workspace: workspace.workspace,
      checkout,
      redacts: secretNames(workspace.config),
      signal,
      onOutput: this.say,
    });
  }

  /** Gives the member its turn. */
  async ask({
    task,
    job,
    tools,
    hasCheckout,
    workbench,
    guard = UNGUARDED,
  }: Turn): Promise<Report | Setback> {
    const { workspace, run, signal, say, meter } = this;
    const member = memberWithId(workspace, run.member);
    const settings = runtimeNamed(workspace, run.runtime);
    const runtime = settings && runtimeFor(settings, this.options.bus);
    if (!member || !runtime)
      return { kind: 'failed', cause: `${run.member} has no runtime in the config` };

    const { members: team, runTimeoutMs: timeoutMs, idleTimeoutMs } = workspace.config;
    const guidelines = clip(
      (hasCheckout ? await job.readFile('AGENTS.md') : undefined) ?? '',
      GUIDELINES_CHARACTERS,
    );
    const hasTools = settings.kind.case === 'acp' || settings.kind.case === 'api';
    const prompt = (this.prompt = promptFor({
      member,
      team,
      task,
      guidelines,
      hasTools,
      guarded: guard.refusing,
      runtime: settings,
    }));
    const desk = new ReportDesk(task.kind);
    const conversation = [workspace.workspace, this.options.subject.id, run.member, task.kind].join(
      '/',
    );
    const context = {
      member,
      task,
      prompt,
      job,
      workbench,
      guard,
      meter,
      conversation,
      timeoutMs,
      idleTimeoutMs,
      signal,
      say,
    };
    const {
      ending,
      model = '',
      ...spent
    } = await runtime.run({
      ...context,
      tools: [...tools, ...desk.tools],
      reported: () => desk.report,
    });

    this.model = model;
    // The work is done and paid for by now, so a cap that its last words passed stops nothing.
    this.spent = {
      inputTokens: spent.inputTokens ?? this.spent.inputTokens,
      outputTokens: spent.outputTokens ?? this.spent.outputTokens,
      costUsd: spent.costUsd ?? this.spent.costUsd,
    };
    signal.throwIfAborted();
    if ('failure' in ending) return { kind: 'failed', cause: ending.failure };
    if ('report' in ending) return desk.complete(ending.report);
    this.outage = ending.outage;
    return { kind: 'interrupted', cause: ending.outage.cause };
  }

  /** Stores the prompt and the transcript, ahead of the event that names them. */
  async record(): Promise<Plain<RunRecord>> {
    const { blobs, subject } = this.options;
    const durationMs = Math.round(performance.now() - this.started);
    const [promptBlob, transcriptBlob] = await Promise.all([
      blobs.put(subject.workspace, this.prompt),
      blobs.put(subject.workspace, this.transcript.join('')),
    ]);
    const local = runtimeNamed(this.workspace, this.run.runtime)?.kind.case === 'forge';
    return {
      ...this.spent,
      ...(local && { costUsd: 0 }),
      model: this.model,
      promptBlob,
      transcriptBlob,
      durationMs,
    };
  }

  private readonly meter = (spent: Spending): void => {
    this.spent = spent;
    const { cap, draw } = this.options.allowance;
    draw?.(spent.costUsd ?? 0);
    this.overspent ??= cap && passedCap(cap, spent);
    if (this.overspent) this.stop.abort(new Error(this.overspent));
  };
}
