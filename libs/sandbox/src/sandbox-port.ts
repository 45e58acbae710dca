import type { RequestListener } from 'node:http';
import type { Readable, Writable } from 'node:stream';
import type { Plain, SandboxMode, Source } from '@cadre/contracts';
import type { Mirror } from '@cadre/git';

/** Everything a job starts from. Nothing else of the host's reaches it. */
export interface JobSpec {
  readonly mode: SandboxMode;
  /** Keeps caches of different workspaces apart. */
  readonly workspace: string;
  /** Absent for a run that gets an empty folder, such as planning. */
  readonly checkout?: CheckoutSpec;
  /** Names of the server's variables whose values are redacted, though no step here may get them. */
  readonly redacts?: readonly string[];
  /** Ends the running step and its whole process tree. */
  readonly signal: AbortSignal;
  /** Output of every step as it comes, with secrets redacted. */
  readonly onOutput: (text: string) => void;
}

export interface CheckoutSpec {
  readonly source: Plain<Source>;
  readonly mirror: Mirror;
  /** The checkout's HEAD. */
  readonly commit: string;
  /** The files to start from, when they are not those of `commit`. */
  readonly tree?: string;
}

/** One process. It also gets the source's `env` and `mounts`. */
export interface Step {
  readonly command: readonly string[];
  readonly input?: string;
  /** Names of the server's variables to pass on. Their values are redacted from all of the job's output. */
  readonly secrets?: readonly string[];
  /** Variables with their values. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Files to put in the scratch home, by the variable that gets each one's path. */
  readonly files?: Readonly<Record<string, string>>;
  /** Hosts that it may reach. None by default. */
  readonly network?: readonly string[];
  readonly mounts?: readonly string[];
  readonly timeoutMs: number;
  /** Waiting for `service` is not silence. */
  readonly idleTimeoutMs?: number;
  readonly service?: Service | undefined;
  /**
   * Takes standard input and output, in place of `input`, and leaves only standard error to the
   * job's output. The process is ended when this settles, and its streams end when it exits.
   */
  readonly converse?: (channel: Channel) => Promise<void>;
}

/** HTTP that Cadre serves to one step, on the loopback that the step sees. */
export interface Service {
  /** The variable that gets its address. */
  readonly variable: string;
  readonly handler: RequestListener;
}

export interface Channel {
  readonly stdin: Writable;
  /** Not redacted. */
  readonly stdout: Readable;
  /** The checkout and the step's variables, as the process sees them. */
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  /** The path of a Node.js that the process can start. */
  readonly node: string;
}

/** Text that is redacted however it is cut into chunks. */
export interface RedactedStream {
  /** What can be shown so far. */
  push(chunk: string): string;
  flush(): string;
}

export interface StepResult {
  /** After `killed`, as for too much memory, the job can run no further step. */
  readonly ending: 'exited' | 'timed_out' | 'silent' | 'not_started' | 'killed';
  readonly exitCode: number;
  /** Standard output and error together, redacted. Past the limit the middle is cut, with a mark. */
  readonly output: string;
}

/** A private checkout with a scratch home, in which untrusted code runs. */
export interface Job extends AsyncDisposable {
  /** Runs the source's `setup`, or restores its cached result. What it writes is in no snapshot. */
  setUp(timeoutMs: number): Promise<StepResult | undefined>;
  /** Rejects with the signal's reason when the job is aborted. */
  run(step: Step): Promise<StepResult>;

  /** Undefined when there is no such regular file. Neither call follows a link out of the checkout. */
  readFile(path: string): Promise<string | undefined>;
  /** Undefined content deletes the file. */
  writeFile(path: string, content: string | undefined): Promise<void>;

  /** Undefined content deletes a file of the scratch home. No link is followed. */
  writeHomeFile(path: string, content: string | undefined): Promise<void>;

  /** Stores the checkout's files in the mirror, committed or not, and names their tree. Only this call works during a step. */
  snapshot(): Promise<string>;
  /** Puts the files back to a snapshot, keeping what set-up wrote. */
  restore(tree: string): Promise<void>;

  /** Adds a value to the job's secrets, beside those that its source and its steps name. */
  hide(secret: string): void;
  redact(text: string): string;
  redactedStream(): RedactedStream;
  holdsSecret(content: string | Uint8Array): boolean;

  /** Keeps a note, and folders of the scratch home, on this worker. A file with a secret is left out. */
  remember(key: string, note: string, folders: readonly string[]): Promise<void>;
  /** Puts back what this workspace kept under the key, once, and gives its note. */
  recall(key: string): Promise<string | undefined>;
}

/** The one way in which agents, set-up, checks and regeneration run. */
export interface Sandbox {
  /** Refuses, with the remedy, where no sandbox can start. */
  open(spec: JobSpec): Promise<Job>;
}
