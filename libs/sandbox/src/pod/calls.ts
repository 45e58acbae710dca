import type { Manifest } from '@cadre/git';
import type { JobFiles, Outcome, StepProcess } from '../job-site.js';
import type { Pipe } from '../relay/pipe.js';
import type { Channel } from '../sandbox-port.js';

export interface PodCheckout {
  readonly manifest: Manifest;
  readonly pack: Uint8Array;
  readonly commit: string;
  readonly tree: string;
  /** The source's `cache`. */
  readonly keptFolders: readonly string[];
}

/** What the worker asks of the runner, which has the job's files and runs nothing untrusted. */
export interface RunnerCalls extends JobFiles {
  fill(checkout: PodCheckout): Promise<void>;
  packTree(tree: string, known: readonly string[]): Promise<Uint8Array>;
  unpackTree(tree: string, pack: Uint8Array): Promise<void>;
}

export interface PodStep extends Pick<
  StepProcess,
  'command' | 'input' | 'variables' | 'files' | 'network' | 'timeoutMs' | 'idleTimeoutMs'
> {
  /** A pod is given no file from outside, so its image must hold these. */
  readonly mounts: readonly string[];
  readonly serviceVariable: string | undefined;
  readonly converses: boolean;
}

/** What the worker asks of the process that starts the steps, in the source's image. */
export interface StepHostCalls {
  /** Refuses an image in which no step can start. */
  greet(): Promise<void>;
  execute(step: PodStep): Promise<Outcome>;
  stop(): Promise<void>;
}

/** What that process asks of the worker while a step runs. */
export interface WorkerCalls {
  output(text: string): Promise<void>;
  wasWaiting(): Promise<boolean>;
  connect(to: 'proxy' | 'service', connection: Pipe): Promise<void>;
  converse(seen: Omit<Channel, 'stdin' | 'stdout'>, streams: Pipe): Promise<void>;
}
