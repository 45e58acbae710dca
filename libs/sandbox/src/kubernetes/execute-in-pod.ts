import { readFile } from 'node:fs/promises';
import { PassThrough } from 'node:stream';
import { z } from 'zod';
import { AllowList } from '../allow-list.js';
import { certificateVariables } from '../environment.js';
import type { Outcome, StepProcess } from '../job-site.js';
import type { PodStep, WorkerCalls } from '../pod/calls.js';
import { AllowingProxy } from '../proxy.js';
import type { Pipe } from '../relay/pipe.js';
import { after } from '../supervisor.js';
import { Killed, type RunPod } from './run-pod.js';

const outcome: z.ZodType<Outcome> = z.object({
  ending: z.enum(['exited', 'timed_out', 'silent', 'not_started']),
  exitCode: z.int(),
});

const KILLED: Outcome = { ending: 'killed', exitCode: 137 };
const STOP_MS = 5_000;

/** Runs a process in the pod. Its proxy and its service stay here, and end with it. */
export async function executeInPod(
  pod: RunPod,
  step: StepProcess,
  closed: readonly string[],
): Promise<Outcome> {
  const { signal, served, converse, network = [] } = step;
  await using proxy = new AllowingProxy(new AllowList(network), closed);
  const sent = await podStepOf(step);
  signal.throwIfAborted();

  const pipes = new Set<Pipe>();
  const track = (pipe: Pipe): void => void pipes.add(pipe.on('close', () => pipes.delete(pipe)));
  let conversation: Promise<void> | undefined;
  const calls: WorkerCalls = {
    output: async (text) => step.onOutput(z.string().parse(text)),
    wasWaiting: async () => step.wasWaiting(),
    connect(to, connection) {
      track(connection);
      if (to === 'proxy') proxy.accept(connection);
      else served?.server.emit('connection', connection);
      return Promise.resolve();
    },
    async converse(seen, streams) {
      track(streams);
      const [stdin, stdout] = [new PassThrough(), new PassThrough()];
      stdin.pipe(streams).pipe(stdout);
      streams.on('close', () => stdout.end());
      conversation ??= converse?.({ ...seen, stdin, stdout });
      await conversation?.catch(() => undefined);
    },
  };

  // The pod keeps the step's limits. These timers are for a step that has frozen what keeps them.
  const giveUp = (): void => pod.abandon(new Killed('the step did not stop when it was told to'));
  const timers = [after(step.timeoutMs + STOP_MS + pod.patienceMs, giveUp)];
  const stop = (): void => {
    pod.steps.far.stop().catch(() => undefined);
    timers.push(after(STOP_MS, giveUp));
  };
  signal.addEventListener('abort', stop);
  pod.steps.near = calls;
  let result: Outcome;
  try {
    result = outcome.parse(await pod.steps.far.execute(sent));
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof Killed)) throw error;
    await step.onOutput(`\n[${error.message}]\n`);
    result = KILLED;
  } finally {
    pod.steps.near = {};
    signal.removeEventListener('abort', stop);
    for (const timer of timers) clearTimeout(timer);
    for (const pipe of pipes) pipe.destroy();
  }
  signal.throwIfAborted();
  await conversation;
  return result;
}

async function podStepOf(step: StepProcess): Promise<PodStep> {
  const {
    command,
    input,
    variables = {},
    network = [],
    mounts = [],
    timeoutMs,
    idleTimeoutMs,
  } = step;
  const files = { ...step.files };
  // A pod has none of the worker's files, so its certificate authorities go along.
  for (const [name, path] of Object.entries(network.length > 0 ? certificateVariables() : {}))
    if (name !== 'SSL_CERT_DIR' && !(name in variables)) files[name] = await readFile(path, 'utf8');
  const parts = { serviceVariable: step.served?.variable, converses: Boolean(step.converse) };
  return { command, input, variables, files, network, mounts, timeoutMs, idleTimeoutMs, ...parts };
}
