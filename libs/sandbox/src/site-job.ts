import { hash } from 'node:crypto';
import { serverVariables } from './environment.js';
import type { JobFiles, JobSite } from './job-site.js';
import type { Memories } from './memories.js';
import { Redactor } from './redactor.js';
import { runStep } from './run-step.js';
import type { Job, JobSpec, RedactedStream, Step, StepResult } from './sandbox-port.js';
import type { SetupCache } from './setup-cache.js';
import { limited } from './step-output.js';

/** What a worker keeps from job to job. */
export interface Kept {
  readonly memories: Memories;
  readonly setups: SetupCache;
}

/** A job at any site. The order of its calls, its secrets and what it keeps stay with the worker. */
export class SiteJob implements Job {
  private readonly files: JobFiles;
  private readonly redactor = new Redactor();
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private readonly emit: (text: string) => void;
  private lastCall: Promise<unknown> = Promise.resolve();
  /** The snapshots that were asked for during the running step. Undefined between steps. */
  private peeks: Promise<unknown>[] | undefined;

  constructor(
    private readonly spec: JobSpec,
    private readonly site: JobSite,
    private readonly kept: Kept,
  ) {
    this.files = site.files;
    this.signal = AbortSignal.any([spec.signal, this.closing.signal]);
    this.emit = limited(spec.onOutput);
    const names = [...(spec.checkout?.source.secrets ?? []), ...(spec.redacts ?? [])];
    for (const value of Object.values(serverVariables(names))) this.hide(value);
  }

  setUp(timeoutMs: number): Promise<StepResult | undefined> {
    return this.inTurn(async () => {
      if (!this.spec.checkout?.source.setup) return undefined;
      const { source, mirror, commit, tree = await mirror.treeOf(commit) } = this.spec.checkout;
      const { setup, mounts, cache, secrets, env, network } = source;
      const { files } = this;
      const { setups } = this.kept;
      const inputs = await files.setupInputs(setup, tree);
      const facts = [setup, mounts, cache, secrets, env, await this.site.facts(), inputs];
      const key = hash('sha256', JSON.stringify(facts));

      const result = await setups.restoreOr(key, files, this.signal, async () => {
        const ran = await this.step({ command: ['sh', '-c', setup], secrets, network, timeoutMs });
        if (ran.ending === 'killed') return ran;
        if (secrets.length > 0) await files.removeLogins(Object.values(serverVariables(secrets)));
        const written = await files.markSetUp();
        if (ran.ending === 'exited' && ran.exitCode === 0) await setups.save(key, files, written);
        return ran;
      });
      if (result !== 'restored') return result;
      await files.markSetUp();
      return { ending: 'exited', exitCode: 0, output: '' };
    });
  }

  run(step: Step): Promise<StepResult> {
    return this.inTurn(() => this.step(step));
  }

  readFile(path: string): Promise<string | undefined> {
    return this.inTurn(() => this.files.readFile(path));
  }

  writeFile(path: string, content: string | undefined): Promise<void> {
    return this.inTurn(() => this.files.writeFile(path, content));
  }

  writeHomeFile(path: string, content: string | undefined): Promise<void> {
    return this.inTurn(() => this.files.writeHomeFile(path, content));
  }

  async snapshot(): Promise<string> {
    if (!this.peeks) return this.inTurn(() => this.files.snapshot());
    const peek = this.files.peek();
    this.peeks.push(peek);
    return peek;
  }

  restore(tree: string): Promise<void> {
    return this.inTurn(() => this.files.restore(tree));
  }

  hide(secret: string): void {
    this.redactor.add(secret);
  }

  redact(text: string): string {
    const stream = this.redactedStream();
    return stream.push(text) + stream.flush();
  }

  redactedStream(): RedactedStream {
    return this.redactor.fork();
  }

  holdsSecret(content: string | Uint8Array): boolean {
    return this.redactor.findsSecretIn(
      typeof content === 'string' ? content : Buffer.from(content),
    );
  }

  remember(key: string, note: string, folders: readonly string[]): Promise<void> {
    return this.inTurn(() =>
      this.kept.memories.save(key, note, this.files, folders, this.redactor),
    );
  }

  recall(key: string): Promise<string | undefined> {
    return this.inTurn(() => this.kept.memories.take(key, this.files));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.closing.signal.aborted) return;
    this.closing.abort(new Error('the job is closed'));
    await this.lastCall;
    await this.site.release();
  }

  /** Cadre touches the files only while no step runs, so no link can be swapped in under it. */
  private inTurn<T>(call: () => Promise<T>): Promise<T> {
    const result = this.lastCall.then(() => {
      this.closing.signal.throwIfAborted();
      return call();
    });
    this.lastCall = result.catch(() => undefined);
    return result;
  }

  private async step(step: Step): Promise<StepResult> {
    this.signal.throwIfAborted();
    const peeks: Promise<unknown>[] = (this.peeks = []);
    try {
      const { site, signal, emit, redactor } = this;
      const source = this.spec.checkout?.source;
      return await runStep(step, { site, source, signal, emit, redactor });
    } finally {
      this.peeks = undefined;
      await Promise.allSettled(peeks);
    }
  }
}
