import { createHash } from 'node:crypto';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Refusal } from '@cadre/domain';
import { type Checkout, removeFolder } from '@cadre/git';
import { readInside, writeInside } from './checkout-files.js';
import { baseEnvironment, certificateVariables, serverVariables } from './environment.js';
import type { Isolation, Launch, Places, Variables } from './isolation.js';
import { removeLogins } from './logins.js';
import { Redactor } from './redactor.js';
import type { Job, JobSpec, Step, StepResult } from './sandbox-port.js';
import type { SetupCache } from './setup-cache.js';
import { setupInputs } from './setup-inputs.js';
import type { Slot } from './slots.js';
import { limited, StepOutput } from './step-output.js';
import { supervise } from './supervisor.js';

export interface JobContext {
  readonly slot: Slot;
  readonly places: Places;
  readonly isolation: Isolation;
  readonly hidden: readonly string[];
  readonly setups: SetupCache;
  readonly release: () => Promise<void>;
}

export class LocalJob implements Job {
  private readonly redactor = new Redactor();
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private readonly emit: (text: string) => void;
  private lastCall: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly spec: JobSpec,
    private readonly context: JobContext,
  ) {
    this.signal = AbortSignal.any([spec.signal, this.closing.signal]);
    this.emit = limited(spec.onOutput);
    this.secrets(spec.checkout?.source.secrets);
  }

  setUp(timeoutMs: number): Promise<StepResult | undefined> {
    return this.inTurn(async () => {
      if (!this.spec.checkout?.source.setup) return undefined;
      const { source, mirror, commit, tree = await mirror.treeOf(commit) } = this.spec.checkout;
      const { slot, places, isolation, setups } = this.context;
      const inputs = await setupInputs(source.setup, tree, this.checkout, slot.work);
      const env = { ...baseEnvironment(isolation.inside(places)), ...source.env };
      const facts = [source.setup, source.mounts, source.secrets, env, process.version, inputs];
      const key = createHash('sha256').update(JSON.stringify(facts)).digest('hex');

      const result = await setups.restoreOr(key, slot, this.signal, async () => {
        const { setup, secrets, network } = source;
        const ran = await this.step({ command: ['sh', '-c', setup], secrets, network, timeoutMs });
        if (secrets.length > 0) await removeLogins(slot.home, this.redactor);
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

  snapshot(): Promise<string> {
    return this.inTurn(() => this.checkout.snapshot());
  }

  restore(tree: string): Promise<void> {
    return this.inTurn(() => this.checkout.restore(tree));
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
    const { slot } = this.context;
    const output = new StepOutput();
    const keep = (text: string): void => {
      output.add(text);
      this.emit(text);
    };
    // A new folder each time, where no earlier step can have left a link.
    const filesDir = await mkdtemp(join(slot.home, '.cadre-'));
    try {
      await using launch = await this.launch(step, filesDir);
      const outcome = await supervise(launch, {
        ...step,
        privateDir: slot.dir,
        signal: this.signal,
        onOutput: (text) => keep(this.redactor.push(text)),
      });
      keep(this.redactor.flush());
      return { ...outcome, output: output.toString() };
    } catch (error) {
      if (this.signal.aborted || !(error instanceof Refusal)) throw error;
      keep(`${error.message}\n`);
      return { ending: 'not_started', exitCode: 126, output: output.toString() };
    } finally {
      await removeFolder(filesDir);
    }
  }

  private async launch(step: Step, filesDir: string): Promise<Launch> {
    const { places, isolation, hidden } = this.context;
    const { command, network = [], mounts = [] } = step;
    const source = this.spec.checkout?.source;
    const inside = isolation.inside(places);
    const certificates = network.length > 0 ? certificateVariables() : {};
    const env: Record<string, string> = {
      ...baseEnvironment(inside),
      ...certificates,
      ...source?.env,
      ...this.secrets(step.secrets),
    };
    for (const [variable, content] of Object.entries(step.files ?? {})) {
      await writeFile(join(filesDir, variable), content);
      env[variable] = join(inside.home, basename(filesDir), variable);
    }
    if ([...command, ...Object.entries(env).flat()].some((text) => text.includes('\0'))) {
      throw new Refusal('invalid', 'a command or variable cannot hold a NUL character');
    }
    const shown = [...(source?.mounts ?? []), ...mounts, ...Object.values(certificates)];
    return isolation.launch({ command, env, places, mounts: shown, hidden, network });
  }

  private secrets(names: readonly string[] = []): Variables {
    const variables = serverVariables(names);
    for (const value of Object.values(variables)) this.redactor.add(value);
    return variables;
  }
}
