import { publishOutput, type BlobStore, type Bus } from '@cadre/bus';
import type { Plain, RunRecord } from '@cadre/contracts';
import {
  LIMITS,
  memberWithId,
  runtimeNamed,
  type Claim,
  type Stamp,
  type Workspace,
} from '@cadre/domain';
import type { CheckoutSpec, Job, Sandbox } from '@cadre/sandbox';
import { CommandAgent } from '../command-agent.js';
import { ForgeAgent } from '../forge/forge-agent.js';
import { promptFor } from '../prompts/prompt.js';
import type { AgentRuntime, RuntimeResult, Task, Workbench } from '../runtime-port.js';

export interface SessionOptions {
  readonly bus: Bus;
  readonly blobs: BlobStore;
  readonly sandbox: Sandbox;
  readonly workspace: Workspace;
  /** The issue or plan, and the plan or lone issue that it belongs to. */
  readonly subject: Stamp;
  readonly correlation: string;
  readonly run: Claim;
  readonly signal: AbortSignal;
}

const { max: OUTPUT_LIMIT, text: OUTPUT_LIMIT_TEXT } = LIMITS['agent output'];

/** One claimed run: its jobs, its member's turn, its output, and the record that it leaves. */
export class RunSession {
  readonly workspace: Workspace;
  readonly run: Claim;
  private readonly started = performance.now();
  private readonly transcript: string[] = [];
  private transcriptBytes = 0;
  private prompt = '';
  private result?: RuntimeResult;

  constructor(private readonly options: SessionOptions) {
    this.workspace = options.workspace;
    this.run = options.run;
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
    const { sandbox, workspace, signal } = this.options;
    return sandbox.open({
      mode: workspace.config.sandbox,
      workspace: workspace.workspace,
      checkout,
      signal,
      onOutput: this.say,
    });
  }

  /** Gives the member its turn. */
  async ask(task: Task, job: Job, workbench?: Workbench): Promise<RuntimeResult> {
    const { workspace, run, signal } = this.options;
    const member = memberWithId(workspace, run.member);
    const runtime = this.runtime();
    if (!member || !runtime)
      return { ending: { failure: `${run.member} has no runtime in the config` } };
    this.prompt = promptFor(member, task);
    const { runTimeoutMs: timeoutMs, idleTimeoutMs } = workspace.config;
    this.result = await runtime.run({
      member,
      task,
      prompt: this.prompt,
      job,
      workbench,
      timeoutMs,
      idleTimeoutMs,
      signal,
      say: this.say,
    });
    return this.result;
  }

  /** Stores the prompt and the transcript, ahead of the event that names them. */
  async record(): Promise<Plain<RunRecord>> {
    const { blobs, subject } = this.options;
    const durationMs = Math.round(performance.now() - this.started);
    const [promptBlob, transcriptBlob] = await Promise.all([
      blobs.put(subject.workspace, this.prompt),
      blobs.put(subject.workspace, this.transcript.join('')),
    ]);
    const { model = '', inputTokens, outputTokens, costUsd } = this.result ?? {};
    return { model, promptBlob, transcriptBlob, inputTokens, outputTokens, costUsd, durationMs };
  }

  private runtime(): AgentRuntime | undefined {
    const kind = runtimeNamed(this.workspace, this.run.runtime)?.kind;
    switch (kind?.case) {
      case 'forge':
        return new ForgeAgent(this.options.bus, kind.value);
      case 'command':
        return new CommandAgent(kind.value);
      case undefined:
        return undefined;
    }
  }
}
