import type { Job, JobSpec, Sandbox, Step, StepResult } from '@cadre/sandbox';
import { filesOf, treeOf } from './memory-source.js';

/** Stands for every program. It may change `files`, and rejects once the signal aborts. */
export type Program = (
  step: Step,
  files: Record<string, string>,
  signal: AbortSignal,
) => Promise<StepResult>;

/** Jobs on the trees of a `MemorySource`. They hold no secrets and keep nothing. */
export class MemorySandbox implements Sandbox {
  constructor(private readonly program: Program) {}

  async open({ checkout, signal }: JobSpec): Promise<Job> {
    const start = checkout?.tree ?? (await checkout?.mirror.treeOf(checkout.commit));
    let files = { ...filesOf(start ?? treeOf({})) };
    const nothing = (): Promise<undefined> => Promise.resolve(undefined);
    return {
      run: async (step) => {
        signal.throwIfAborted();
        return this.program(step, files, signal);
      },
      snapshot: () => Promise.resolve(treeOf(files)),
      restore: (tree) => {
        files = { ...filesOf(tree) };
        return nothing();
      },
      readFile: (path) => Promise.resolve(files[path]),
      writeFile: () => Promise.reject(new Error('only a program writes to a job in memory')),
      hide: () => undefined,
      redact: (text) => text,
      redactedStream: () => ({ push: (chunk) => chunk, flush: () => '' }),
      holdsSecret: () => false,
      setUp: nothing,
      writeHomeFile: nothing,
      remember: nothing,
      recall: nothing,
      [Symbol.asyncDispose]: nothing,
    };
  }
}
