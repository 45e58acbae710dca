import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from '@bufbuild/protobuf';
import { edit, type LocalModel, relevantFiles, type Report, type Workbench } from '@cadre/agents';
import {
  type CheckResult,
  type Plain,
  SandboxMode,
  type Source,
  SourceSchema,
} from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { type Mirror, Mirrors, removeFolder } from '@cadre/git';
import { type Job, LocalSandbox, runCheck } from '@cadre/sandbox';
import type { Exercise, Files } from './exercises.js';

const TIMING = { checkTimeoutMs: 120_000, checkRetries: 0 };
const RELEVANT_FILES = 20;

export interface Outcome {
  readonly solved: boolean;
  /** From the request's text to the diff. */
  readonly seconds: number;
  readonly report: Report;
  readonly diff: string;
}

/** A scratch repository in which exercises are tried. Whatever a model wrote runs in the sandbox. */
export class ProvingGround implements AsyncDisposable {
  private readonly sandbox: LocalSandbox;

  private constructor(
    private readonly dir: string,
    private readonly mirror: Mirror,
    private readonly root: string,
    private readonly source: Plain<Source>,
  ) {
    this.sandbox = new LocalSandbox({ dir: join(dir, 'sandbox') });
  }

  /** `mounts` are folders that the exercises' commands may read. */
  static async open(mounts: string[] = []): Promise<ProvingGround> {
    const dir = await mkdtemp(join(tmpdir(), 'cadre-trial-'));
    const repo = join(dir, 'source');
    await mkdir(repo);
    await writeFile(join(repo, '.gitignore'), '__pycache__\n');
    const mirror = await new Mirrors(join(dir, 'mirrors')).open({ repo, branch: '' });
    return new ProvingGround(dir, mirror, await mirror.tip(), create(SourceSchema, { mounts }));
  }

  /** Has the Forge do an exercise as it would an issue. */
  async attempt(model: LocalModel, exercise: Exercise): Promise<Outcome> {
    const { request, check } = exercise;
    await using job = await this.checkOut(exercise.files);
    const base = await this.commit(job);
    const workbench: Workbench = {
      mayWrite: () => true,
      relevantFiles: async (text) =>
        relevantFiles(this.mirror, await this.commit(job), text, RELEVANT_FILES),
      check: () => this.check(job, check),
    };
    const issue = { id: '', title: request, body: '', writePaths: [] };

    const since = performance.now();
    const report = await edit(
      { model, job, workbench },
      { kind: 'execute', issue, comments: [], feedback: [], background: [], check },
    ).catch((error: unknown): Report => {
      if (!(error instanceof Refusal) || error.code !== 'over_limit') throw error;
      return { outcome: 'failed', summary: error.message };
    });
    const { diff } = await this.mirror.capture(base, await job.snapshot());
    const seconds = (performance.now() - since) / 1000;

    const solved = report.outcome === 'done' && (await this.judge(job, exercise));
    return { solved, seconds, report, diff: new TextDecoder().decode(diff) };
  }

  /** Whether the hidden test passes with these files changed. */
  async passes(exercise: Exercise, changed: Files): Promise<boolean> {
    await using job = await this.checkOut({ ...exercise.files, ...changed });
    return await this.judge(job, exercise);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await removeFolder(this.dir);
  }

  private async checkOut(files: Files): Promise<Job> {
    const job = await this.sandbox.open({
      mode: SandboxMode.AUTO,
      workspace: 'trial',
      checkout: { source: this.source, mirror: this.mirror, commit: this.root },
      signal: new AbortController().signal,
      onOutput: () => undefined,
    });
    await write(job, files);
    return job;
  }

  private async commit(job: Job): Promise<string> {
    const tree = await job.snapshot();
    return this.mirror.commit({ tree, parent: this.root, author: 'trial', message: 'Trial' });
  }

  private async check(job: Job, command: string): Promise<Plain<CheckResult>> {
    const tree = await job.snapshot();
    const result = await runCheck(job, tree, command, this.source, TIMING);
    await job.restore(tree);
    return result;
  }

  private async judge(job: Job, { hidden }: Exercise): Promise<boolean> {
    await write(job, hidden.files);
    return (await this.check(job, hidden.command)).passed;
  }
}

async function write(job: Job, files: Files): Promise<void> {
  for (const [path, content] of Object.entries(files)) await job.writeFile(path, content);
}
