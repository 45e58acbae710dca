import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Launch } from './isolation.js';
import type { Outcome, StepProcess } from './job-site.js';
import { takePipe } from './pipes.js';
import type { Channel, Step, StepResult } from './sandbox-port.js';

/**
 * A watcher waits on descriptor 3 and kills the process group when the server closes its end, by
 * choice or by dying. Given a mark, it first kills whatever carries that mark in its environment,
 * which finds the processes that left the group.
 */
const LIFELINE = `mark=$1; shift
(
  trap '' HUP INT TERM; PATH=/usr/bin:/bin:$PATH
  read -r _ <&3
  [ -z "$mark" ] || for _ in 1 2 3 4 5; do
    found=$(grep -lszxF "CADRE_STEP=$mark" /proc/[0-9]*/environ) || [ -n "$found" ] || break
    for file in $found; do file=\${file#/proc/}; kill -KILL "\${file%/*}"; done
  done
  kill -KILL 0
) >/dev/null 2>&1 4>&- &
CADRE_STEP=$mark exec "$@"`;

const GRACE_MS = 5000;

export interface Supervision extends Pick<Step, 'input' | 'timeoutMs' | 'idleTimeoutMs'> {
  /** A folder that the process cannot see. */
  readonly privateDir: string;
  readonly signal: AbortSignal;
  readonly onOutput: (text: string) => unknown;
  readonly wasWaiting?: StepProcess['wasWaiting'];
  readonly converse?: ((streams: Pick<Channel, 'stdin' | 'stdout'>) => Promise<void>) | undefined;
}

/** Runs a process to its end or its limit. Nothing that it started is left when this returns. */
export async function supervise(
  launch: Launch,
  { signal, timeoutMs, idleTimeoutMs, onOutput, converse, ...options }: Supervision,
): Promise<Outcome> {
  const { child, output } = await start(
    launch,
    options.privateDir,
    converse ? undefined : (options.input ?? ''),
  );
  const lifeline = child.stdio[3] as Socket;
  const drained = closed(output);
  const released = closed(lifeline);
  const exited = once(child, 'exit') as Promise<[number | null, NodeJS.Signals]>;

  let ending = 'not_started' as StepResult['ending'];
  lifeline.on('data', () => {
    if (ending === 'not_started') ending = 'exited';
  });
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const expire = (cause: StepResult['ending']): void => {
    if (!stopping.signal.aborted) ending = cause;
    stop();
  };
  const fallSilent = async (): Promise<void> => {
    if (await options.wasWaiting?.()) heard();
    else expire('silent');
  };
  const deadline = after(timeoutMs, () => expire('timed_out'));
  const silence = idleTimeoutMs
    ? after(idleTimeoutMs, () => void fallSilent().catch(stop))
    : undefined;
  const heard = (): void => {
    if (!stopping.signal.aborted) silence?.refresh();
  };
  const resume = (): void => void output.resume();
  output.setEncoding('utf8').on('data', (text: string) => {
    heard();
    const taken = onOutput(text);
    if (!(taken instanceof Promise)) return;
    if (!stopping.signal.aborted) output.pause();
    taken.then(resume, resume);
  });
  const conversation = converse?.(streamsOf(child, heard)).finally(stop);
  conversation?.catch(() => undefined);
  signal.addEventListener('abort', stop);

  try {
    if (!signal.aborted) await Promise.race([exited, once(stopping.signal, 'abort')]);
  } finally {
    stop();
    clearTimeout(deadline);
    clearTimeout(silence);
    signal.removeEventListener('abort', stop);
    resume();
    lifeline.end();
    await launch.killAll?.();
    await withinGrace(released);
    killGroup(child);
    await withinGrace(drained);
    if (conversation) await withinGrace(Promise.allSettled([conversation]));
    for (const stream of [child.stdin, child.stdout, output]) stream?.destroy();
    lifeline.destroy();
  }
  const [code, killedBy] = await exited;
  signal.throwIfAborted();
  await conversation;
  return { ending, exitCode: code ?? 128 + constants.signals[killedBy] };
}

function streamsOf(child: ChildProcess, heard: () => void): Pick<Channel, 'stdin' | 'stdout'> {
  const [stdin, source] = child.stdio as unknown as [Socket, Socket];
  const stdout = new PassThrough();
  void closed(stdin);
  void closed(source).then(() => stdout.end());
  source.on('data', heard).pipe(stdout, { end: false });
  return { stdin, stdout };
}

/**
 * Node's own pipes are sockets, on which `> /dev/stderr` and `< /dev/stdin` fail. Only a process
 * with no `input`, which Cadre talks with, gets them.
 */
async function start(
  launch: Launch,
  privateDir: string,
  input: string | undefined,
): Promise<{ child: ChildProcess; output: Socket }> {
  const id = randomUUID();
  const inputFile = join(privateDir, `${id}.in`);
  const { reader, writer: stdout } = await takePipe(privateDir);
  writeFileSync(inputFile, input ?? '');
  const output = new Socket({ fd: reader, writable: false });
  const stdin = openSync(inputFile, 'r');
  try {
    const args = ['-c', LIFELINE, 'cadre', launch.contained ? '' : id, ...launch.argv];
    const child = spawn('/bin/sh', args, {
      cwd: launch.cwd,
      env: launch.env,
      detached: true,
      stdio: [
        ...(input === undefined ? (['pipe', 'pipe'] as const) : [stdin, stdout]),
        stdout,
        'pipe',
        'pipe',
      ],
    });
    if (child.pid === undefined) await once(child, 'spawn');
    const privateInput = child.stdio[4] as Socket;
    void closed(privateInput.end(launch.privateInput ?? '').resume());
    return { child, output };
  } catch (error) {
    output.destroy();
    throw error;
  } finally {
    for (const descriptor of [stdin, stdout]) closeSync(descriptor);
    rmSync(inputFile);
  }
}

export function after(ms: number, action: () => void): NodeJS.Timeout {
  return setTimeout(action, Math.min(ms, 2 ** 31 - 1));
}

/** A reset by the dying process is as good as a close. */
function closed(socket: Socket): Promise<unknown> {
  return new Promise((resolve) => socket.on('error', resolve).on('close', resolve));
}

async function withinGrace(event: Promise<unknown>): Promise<void> {
  // The extra turn lets a busy server read what is already in the pipe.
  const grace = sleep(GRACE_MS, undefined, { ref: false }).then(() => setImmediate());
  await Promise.race([event, grace]);
}

/** For when the step has killed or stopped its watcher. */
function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // The watcher has done it.
  }
}
