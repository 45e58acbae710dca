import { type ChildProcess, fork } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@cadre/domain';
import { inTime } from './shutdown.js';

const RESTART_MS = 1000;

/** The Forge in a process of its own, so that a crash in the model's native code ends nothing else. */
export class ForgeProcess {
  private isStopping = false;
  private child?: ChildProcess;
  private exited?: Promise<unknown>;

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly logFile: string,
  ) {}

  /** Resolves when it is ready. From then on it is started again whenever it dies. */
  async start(): Promise<void> {
    const child = this.launch();
    const ready = new Promise((resolve) => child.once('message', () => resolve(true)));
    if ((await Promise.race([ready, this.exited])) !== true) {
      throw new Refusal('unavailable', `the Forge did not start; see ${this.logFile}`);
    }
    void this.keepAlive();
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.child?.kill();
    await inTime(Promise.resolve(this.exited));
    this.child?.kill('SIGKILL');
  }

  private async keepAlive(): Promise<void> {
    for (;;) {
      await this.exited;
      await sleep(RESTART_MS, undefined, { ref: false });
      if (this.isStopping) return;
      this.launch();
    }
  }

  private launch(): ChildProcess {
    const log = openSync(this.logFile, 'a', 0o600);
    // Detached, so that Ctrl-C reaches only the parent, which stops things in order.
    const child = fork(process.argv[1] as string, ['serve', 'forge'], {
      env: this.env,
      // Its work is in native code, so a small nursery costs it nothing.
      execArgv: ['--max-semi-space-size=2'],
      detached: true,
      stdio: ['ignore', log, log, 'ipc'],
    });
    closeSync(log);
    this.child = child;
    this.exited = new Promise((resolve) => child.once('exit', resolve).on('error', resolve));
    return child;
  }
}
