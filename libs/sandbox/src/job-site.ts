import type { Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import type { RawPath } from '@cadre/git';
import type { Step, StepResult } from './sandbox-port.js';

/** By path in the scratch home. */
export type HomeFiles = ReadonlyMap<string, Uint8Array>;

/** What Cadre does to a job's files. Only `peek` may be called while a step runs. */
export interface JobFiles {
  readFile(path: string): Promise<string | undefined>;
  writeFile(path: string, content: string | undefined): Promise<void>;
  writeHomeFile(path: string, content: string | Uint8Array | undefined): Promise<void>;
  /** Regular files only, reached through no link. Undefined when they are too much to keep. */
  readHome(folders: readonly string[]): Promise<HomeFiles | undefined>;

  snapshot(): Promise<string>;
  peek(): Promise<string>;
  restore(tree: string): Promise<void>;

  /** Everything in the checkout that the result of a set-up command depends on. */
  setupInputs(command: string, tree: string): Promise<string[]>;
  removeLogins(secrets: readonly string[]): Promise<void>;
  /** Keeps all that was written so far out of snapshots, and names those paths. */
  markSetUp(): Promise<RawPath[]>;
  packSetUp(written: readonly RawPath[], archive: Writable): Promise<void>;
  /** False, with nothing changed, when the archive does not fit this checkout. */
  unpackSetUp(written: readonly RawPath[], archive: Readable): Promise<boolean>;
}

/** A step with its source's settings and the values of its secrets filled in. */
export interface StepProcess extends Omit<Step, 'secrets' | 'service'> {
  /** To be made reachable, with its address in the variable. */
  readonly served?: { readonly variable: string; readonly server: Server } | undefined;
  /** Whether the process has been waiting on Cadre since this was last asked. */
  readonly wasWaiting: () => boolean | Promise<boolean>;
  readonly signal: AbortSignal;
  /** Not redacted. A promise holds the process back until it settles. */
  readonly onOutput: (text: string) => Promise<void> | undefined;
}

export type Outcome = Omit<StepResult, 'output'>;

/** Where a job's files lie and its processes run: on this machine, or in a pod. */
export interface JobSite {
  readonly files: JobFiles;
  /** Nothing that the process started is left when this returns. */
  execute(process: StepProcess): Promise<Outcome>;
  /** What a set-up's result depends on here, beside the source. */
  facts(): Promise<unknown>;
  release(): Promise<void>;
}
