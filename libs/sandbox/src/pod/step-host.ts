import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@cadre/domain';
import { execa } from 'execa';
import { executeHere } from '../execute-here.js';
import { INSIDE } from '../isolation.js';
import type { Outcome } from '../job-site.js';
import { Peer } from '../relay/peer.js';
import type { Channel } from '../sandbox-port.js';
import type { PodStep, StepHostCalls, WorkerCalls } from './calls.js';
import { containerIsolation, requireOwnContainer } from './container-isolation.js';
import { COPY, PORT_FILE } from './layout.js';

const RUNNER_WAIT_MS = 60_000;
/** How much output may be on its way before the step has to wait. */
const OUTPUT_WINDOW = 1_000_000;

/** Starts steps in the source's image, for as long as the runner is there. It holds no token. */
export async function hostSteps(): Promise<void> {
  requireOwnContainer();
  // Out of the way of `pkill node`. SIGUSR1 would otherwise open a debugger to the step.
  process.title = 'cadre';
  for (const signal of ['SIGUSR1', 'SIGTERM', 'SIGINT', 'SIGHUP'])
    process.on(signal, () => undefined);

  const portFile = join(COPY, PORT_FILE);
  while (!existsSync(portFile) && performance.now() < RUNNER_WAIT_MS) await sleep(10);
  const port = Number(await readFile(portFile, 'utf8'));
  const socket = connect({ host: '127.0.0.1', port, noDelay: true });
  const worker = new Peer<WorkerCalls>(socket);
  worker.near = new StepHost(worker);
  await once(socket, 'close').catch(() => undefined);
}

class StepHost implements StepHostCalls {
  private stopping = new AbortController();
  private outputUnderWay = 0;

  constructor(private readonly worker: Peer<WorkerCalls>) {}

  async greet(): Promise<void> {
    const { failed } = await execa('/bin/sh', ['-c', 'command -v mkfifo'], { reject: false });
    if (failed) throw new Refusal('unavailable', "the run's image needs /bin/sh and mkfifo");
  }

  async execute({ serviceVariable: variable, converses, ...step }: PodStep): Promise<Outcome> {
    const missing = step.mounts.find((path) => !existsSync(path));
    if (missing) {
      throw new Refusal(
        'not_found',
        `${missing} is not in the run's image, and a pod sees no other files: put it in the image, or take it out of mounts`,
      );
    }
    this.stopping = new AbortController();
    const { far } = this.worker;
    const [proxy, server] = [this.forward('proxy'), this.forward('service')];
    try {
      return await executeHere(
        {
          ...step,
          served: variable === undefined ? undefined : { variable, server },
          ...(converses && { converse: (channel) => this.converse(channel) }),
          wasWaiting: () => far.wasWaiting(),
          onOutput: (text) => this.output(text),
          signal: this.stopping.signal,
        },
        {
          places: INSIDE,
          isolation: containerIsolation(proxy),
          hidden: [],
          closed: [],
          privateDir: INSIDE.tmp,
          node: join(COPY, 'node'),
        },
      );
    } finally {
      proxy.close();
      server.close();
    }
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return Promise.resolve();
  }

  private output(text: string): Promise<void> | undefined {
    this.outputUnderWay += text.length;
    const arrive = (): void => void (this.outputUnderWay -= text.length);
    const arrived = this.worker.far.output(text).then(arrive, arrive);
    return this.outputUnderWay > OUTPUT_WINDOW ? arrived : undefined;
  }

  private forward(to: 'proxy' | 'service'): Server {
    return createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      const pipe = this.worker.pipe();
      this.worker.far.connect(to, pipe).catch(() => pipe.destroy());
      pipe.join(socket);
    });
  }

  private async converse({ stdin, stdout, ...seen }: Channel): Promise<void> {
    const pipe = this.worker.pipe();
    const conversation = this.worker.far.converse(seen, pipe);
    stdout.pipe(pipe).pipe(stdin);
    await conversation.finally(() => pipe.destroy());
  }
}
