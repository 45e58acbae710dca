import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import type { Checkout } from '@cadre/git';
import { readInside, writeInside } from './checkout-files.js';
import { baseEnvironment, serverVariables } from './environment.js';
import { removeLogins } from './logins.js';
import type { Memories } from './memories.js';
import { Redactor } from './redactor.js';
import { runStep, type Surroundings } from './run-step.js';
import type { Job, JobSpec, RedactedStream, Step, StepResult } from './sandbox-port.js';
import type { SetupCache } from './setup-cache.js';
import { setupInputs } from './setup-inputs.js';
import { limited } from './step-output.js';

export interface JobContext extends Surroundings {
  readonly memories: Memories;
  readonly setups: SetupCache;
  readonly release: () => Promise<void>;
}

export class LocalJob implements Job {
  private readonly redactor = new Redactor();
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private readonly emit: (text: string) => void;
  private lastCall: Promise<unknown> = Promise.resolve();
  /** The snapshots that were asked for during the running step. Undefined between steps. */
  private peeks: Promise<unknown>[] | undefined;

  constructor(
    private readonly spec: JobSpec,
    private readonly context: JobContext,
  ) {
    this.signal = AbortSignal.any([spec.signal, this.closing.signal]);
    this.emit = limited(spec.onOutput);
    const names = [...(spec.checkout?.source.secrets ?? []), ...(spec.redacts ?? [])];
    for (const value of Object.values(serverVariables(names))) this.hide(value);
  }

  setUp(timeoutMs: number): Promise<StepResult | undefined> {
    return this.inTurn(async () => {
      if (!this.spec.checkout?.source.setup) return undefined;
      const { source, mirror, commit, tree = await mirror.treeOf(commit) } = this.spec.checkout;
      const { slot, places, isolation, setups } = this.context;
      const inputs = await setupInputs(source.setup, tree, this.checkout, slot.work);
      const env = { ...baseEnvironment(isolation.inside(places)), ...source.env };
      const facts = [
        source.setup,
        source.mounts,
        source.cache,
        source.secrets,
        env,
        process.version,
        inputs,
      ];
      const key = createHash('sha256').update(JSON.stringify(facts)).digest('hex');

      const result = await setups.restoreOr(key, slot, this.signal, async () => {
        const { setup, secrets, network } = source;
        const ran = await this.step({ command: ['sh', '-c', setup], secrets, network, timeoutMs });
        if (secrets.length > 0) {
          await removeLogins(slot.home, this.redactor);
          await removeLogins(places.cache, this.redactor, 2);
        }
        const written = await this.checkout.markSetUp();
        if (ran.ending === 'exited' && ran.exitCode === 0) await setups.save(key, slot, written);
        return ran;
      });
      if (result !== 'restored') return result;
      await this.checkout.markSetUp();
      return { ending: 'exited', exitCode: 0, output: '' };
    });
  }

  run(step: Step): Promise<StepResult> {
    return this.inTurn(() => this.step(step));
  }

  readFile(path: string): Promise<string | undefined> {
    return this.inTurn(() => readInside(this.context.slot.work, path));
  }

  writeFile(path: string, content: string | undefined): Promise<void> {
    return this.inTurn(() => writeInside(this.context.slot.work, path, content));
  }

  writeHomeFile(path: string, content: string | undefined): Promise<void> {
    return this.inTurn(() => writeInside(this.context.slot.home, path, content));
  }

  async snapshot(): Promise<string> {
    if (!this.peeks) return this.inTurn(() => this.checkout.snapshot());
    const { isolation, slot } = this.context;
    const peek = this.checkout.peek(
      isolation.enclose([slot.dir, dirname(this.checkout.objectsDir)]),
    );
    this.peeks.push(peek);
    return peek;
  }

  restore(tree: string): Promise<void> {
    return this.inTurn(() => this.checkout.restore(tree));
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
    const { memories, slot } = this.context;
    return this.inTurn(() => memories.save(key, note, slot.home, folders, this.redactor));
  }

  recall(key: string): Promise<string | undefined> {
    return this.inTurn(() => this.context.memories.take(key, this.context.slot.home));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.closing.signal.aborted) return;
    this.closing.abort(new Error('the job is closed'));
    await this.lastCall;
    await this.context.release();
  }

  private get checkout(): Checkout {
    if (this.context.slot.checkout) return this.context.slot.checkout;
    throw new Error('the job has no checkout');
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
      const { context, signal, emit, redactor } = this;
      const source = this.spec.checkout?.source;
      return await runStep(step, { ...context, source, signal, emit, redactor });
    } finally {
      this.peeks = undefined;
      await Promise.allSettled(peeks);
    }
  }
}
