import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceName } from '@cadre/domain';
import { CADRE } from '../support/workspace.js';

/** One replica of a service, started again whenever it ends, as a supervisor would. */
export class ServiceProcess {
  /** Set while it is ready. */
  ready?: { url: string; grpc: string };
  /** Ends that no fault of the test accounts for, once it was ready. */
  readonly crashes: string[] = [];
  private child?: ChildProcess;
  private stopped = false;
  private readonly supervising: Promise<void>;

  constructor(
    readonly name: ServiceName,
    private readonly folder: string,
    private readonly env: Record<string, string>,
    private readonly log: (line: string) => void,
  ) {
    mkdirSync(folder, { recursive: true });
    this.supervising = this.supervise();
  }

  async end(signal: 'SIGKILL' | 'SIGTERM') {
    const { child } = this;
    this.ready = undefined;
    if (child?.kill(signal)) await once(child, 'exit');
  }

  async freeze(ms: number) {
    const { child, ready } = this;
    this.ready = undefined;
    child?.kill('SIGSTOP');
    await sleep(ms);
    if (child?.kill('SIGCONT')) this.ready = ready;
  }

  async stop() {
    this.stopped = true;
    await this.end('SIGKILL');
    await this.supervising;
  }

  private async supervise() {
    while (!this.stopped) {
      const child = (this.child = spawn(process.execPath, [CADRE, 'serve', this.name], {
        cwd: this.folder,
        env: { ...process.env, ...this.env, CADRE_DATA_DIR: 'data' },
        // With a channel to its parent, a service ends when the test does.
        stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      }));
      let complaint = '';
      child.stderr!.on('data', (text) => (complaint += text));
      createInterface(child.stdout!).on('line', (line) => {
        this.log(line);
        if (line.includes('"msg":"ready"')) this.ready = JSON.parse(line);
      });
      await once(child, 'exit');
      if (complaint) this.log(`${this.name} ended: ${complaint}`);
      if (this.ready) this.crashes.push(`${this.name} crashed: ${complaint}`);
      this.ready = undefined;
      if (!this.stopped) await sleep(1_000);
    }
  }
}
