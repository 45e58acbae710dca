import type { Plain, SandboxMode, Source } from '@cadre/contracts';
import type { Mirror } from '@cadre/git';

/** Everything a job starts from. Nothing else of the host's reaches it. */
export interface JobSpec {
  readonly mode: SandboxMode;
  /** Keeps caches of different workspaces apart. */
  readonly workspace: string;
  /** Absent for a run that gets an empty folder, such as planning. */
  readonly checkout?: CheckoutSpec;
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
  /** Files to put in the scratch home, by the variable that gets each one's path. */
  readonly files?: Readonly<Record<string, string>>;
  /** Hosts that it may reach. None by default. */
  readonly network?: readonly string[];
  readonly mounts?: readonly string[];
  readonly timeoutMs: number;
  readonly idleTimeoutMs?: number;
}

export interface StepResult {
  readonly ending: 'exited' | 'timed_out' | 'silent' | 'not_started';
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

  /** Stores the checkout's files in the mirror, committed or not, and names their tree. */
  snapshot(): Promise<string>;
  /** Puts the files back to a snapshot, keeping what set-up wrote. */
  restore(tree: string): Promise<void>;
}

/** The one way in which agents, set-up, checks and regeneration run. */
export interface Sandbox {
  /** Refuses, with the remedy, where no sandbox can start. */
  open(spec: JobSpec): Promise<Job>;
}
