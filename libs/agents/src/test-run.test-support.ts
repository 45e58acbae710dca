import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from '@bufbuild/protobuf';
import { MemberSchema, SandboxMode, SourceSchema } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { Mirrors, removeFolder } from '@cadre/git';
import { LocalSandbox } from '@cadre/sandbox';
import { z } from 'zod';
import { reportSchema, type Report } from './report.js';
import type {
  AgentRuntime,
  CadreTool,
  RunContext,
  RuntimeResult,
  Spending,
} from './runtime-port.js';

export interface TestRun extends RuntimeResult {
  readonly transcript: string;
  readonly comments: unknown[];
  readonly metered: Spending[];
  readonly diff: string[];
}

export interface RunOptions extends Partial<RunContext> {
  readonly workspace?: string;
  readonly mode?: SandboxMode;
  /** The run is aborted when it has read more. */
  readonly tokenCap?: number;
}

/** One worker with a real sandbox and a source, for tests of runtimes. */
export class TestWorker implements AsyncDisposable {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-test-')));
  readonly source = join(this.dir, 'source');
  private readonly mirrors = new Mirrors(join(this.dir, 'mirrors'));
  private readonly sandbox = new LocalSandbox({ dir: join(this.dir, 'sandbox') });

  async run(runtime: AgentRuntime, options: RunOptions = {}): Promise<TestRun> {
    const { workspace = 'acme', mode = SandboxMode.AUTO, tokenCap = Infinity } = options;
    const seen = { transcript: '', comments: [] as unknown[], metered: [] as Spending[] };
    const stop = new AbortController();
    const say = (text: string): void => void (seen.transcript += text);
    const mirror = await this.mirrors.open({ repo: this.source, branch: '' });
    const checkout = { source: create(SourceSchema), mirror, commit: await mirror.tip() };
    await using job = await this.sandbox.open({
      mode,
      workspace,
      checkout,
      signal: stop.signal,
      onOutput: say,
    });

    let reported: Report | undefined;
    const tool = (
      name: string,
      input: z.ZodObject,
      use: (input: object) => unknown,
    ): CadreTool => ({
      name,
      description: `The ${name} tool.`,
      input,
      call: async (given) => (await use(given), `${name} is done`),
    });
    const result = await runtime.run({
      member: create(MemberSchema, { id: 'dev' }),
      task: { kind: 'report', request: '', facts: '', undone: [] },
      prompt: 'The whole prompt',
      job,
      timeoutMs: 100_000,
      idleTimeoutMs: 100_000,
      signal: stop.signal,
      tools: [
        tool('comment', z.object({ text: z.string() }), (input) => seen.comments.push(input)),
        tool('report', reportSchema, (input) => (reported = input as Report)),
        tool('run_check', z.object({}), () => job.snapshot()),
        tool('file_issue', z.object({}), () => Promise.reject(new Refusal('forbidden', 'not now'))),
      ],
      reported: () => reported,
      guard: { refusing: false, judge: () => Promise.resolve({ allowed: true, text: '' }) },
      meter(spent) {
        seen.metered.push(spent);
        if ((spent.inputTokens ?? 0) > tokenCap) stop.abort(new Error('over the cap'));
      },
      conversation: 'one',
      say,
      ...options,
    });
    const diff = await mirror.changedPaths(
      await mirror.treeOf(checkout.commit),
      await job.snapshot(),
    );
    return { ...result, ...seen, diff };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return removeFolder(this.dir);
  }
}
