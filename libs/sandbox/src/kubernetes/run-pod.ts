import { randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS, messageOf, Refusal } from '@cadre/domain';
import type { V1Pod } from '@kubernetes/client-node';
import type { NatsConnection } from 'nats';
import type { RunnerCalls, StepHostCalls } from '../pod/calls.js';
import { Peer } from '../relay/peer.js';
import { WorkerEnd } from '../relay/worker-end.js';
import { jobManifest, STEPS } from './job-manifest.js';
import { complaintOf, type JobsApi } from './jobs-api.js';
import { type Trouble, troubleOf } from './pod-trouble.js';
import type { Cluster } from './variables.js';

export interface PodMaker {
  readonly cluster: Cluster;
  readonly api: JobsApi;
  readonly bus: NatsConnection;
}

/** The run's own steps brought its pod down. */
export class Killed extends Refusal {
  constructor(cause: string) {
    super('over_limit', cause);
  }
}

const LOOK_MS = { starting: 250, running: 2_000 };
const DELETE_WAIT_MS = 5_000;
const MAX_MESSAGE_BYTES = { runner: 2 * LIMITS.change.max, steps: LIMITS['agent output'].max };

/** One run's Job, from its creation to its deletion. When its pod is lost, every call on it says why. */
export class RunPod {
  readonly runner: Peer<RunnerCalls>;
  readonly steps: Peer<StepHostCalls>;
  readonly patienceMs: number;
  private readonly name = `cadre-run-${randomBytes(8).toString('hex')}`;
  private readonly end: WorkerEnd;
  private readonly ended = new AbortController();
  private creating: Promise<void> | undefined;
  private started = false;
  private seen: V1Pod | undefined;
  private waitsFor: string | undefined;

  constructor(
    private readonly maker: PodMaker,
    private readonly image: string,
    private readonly say: (text: string) => void,
  ) {
    this.patienceMs = maker.cluster.pod.patienceSeconds * 1_000;
    this.end = new WorkerEnd(maker.bus, this.patienceMs);
    this.runner = new Peer(this.end.links.files, MAX_MESSAGE_BYTES.runner);
    this.steps = new Peer(this.end.links.steps, MAX_MESSAGE_BYTES.steps);
  }

  /** Resolves when a step can start. */
  async start(): Promise<void> {
    const { startSeconds } = this.maker.cluster.pod;
    const late = setTimeout(() => {
      const why =
        this.waitsFor ?? 'its images are still being pulled, or it cannot reach the gateway';
      this.lose(`the run's pod did not start in ${startSeconds} seconds: ${why}`);
    }, startSeconds * 1_000);
    try {
      this.creating = this.create();
      await Promise.all([this.creating.then(() => void this.watch()), this.steps.far.greet()]);
      this.started = true;
    } finally {
      clearTimeout(late);
    }
  }

  /** The digest that the image's name led to. */
  async imageId(): Promise<string> {
    for (;;) {
      const id = this.seen?.status?.containerStatuses?.find(({ name }) => name === STEPS)?.imageID;
      if (id) return id;
      this.ended.signal.throwIfAborted();
      await sleep(LOOK_MS.starting);
      await this.look();
    }
  }

  /** Ends the token, and with it the pod. */
  abandon(reason: Error): void {
    this.ended.abort(reason);
    this.end.close(reason);
  }

  async remove(): Promise<void> {
    this.abandon(new Error('the job is closed'));
    // A pod ends by itself without its worker, and a finished Job is removed by its time to live.
    const deleted = Promise.allSettled([this.creating])
      .then(() => this.maker.api.delete(this.name))
      .catch(() => undefined);
    await Promise.race([deleted, sleep(DELETE_WAIT_MS, undefined, { ref: false })]);
  }

  private async create(): Promise<void> {
    const { cluster, api } = this.maker;
    const relayUrl = await byAddress(cluster.relayUrl);
    await api.create(jobManifest(this.name, this.image, { ...cluster, relayUrl }), this.end.token);
  }

  private async watch(): Promise<void> {
    let looking: Promise<void> | undefined;
    while (!this.ended.signal.aborted) {
      // An API server that is slow or away does not end a run.
      looking ??= this.look().finally(() => (looking = undefined));
      await sleep(this.started ? LOOK_MS.running : LOOK_MS.starting, undefined, { ref: false });
      if (this.end.silent) this.lose("the run's pod no longer reaches the gateway");
    }
  }

  private async look(): Promise<void> {
    try {
      const pods = await this.maker.api.podsOf(this.name);
      const claimant = this.end.claimant?.pod;
      const pod = claimant ? pods.find(({ metadata }) => metadata?.name === claimant) : pods[0];
      if (!pod && this.seen) this.lose("the run's pod was deleted");
      this.seen = pod;
      const trouble = pod && troubleOf(pod);
      if (trouble) this.heed(trouble);
      else this.waitsFor = pod ? undefined : 'its Job has no pod, as when a quota is used up';
    } catch (error) {
      this.waitsFor = complaintOf(error);
    }
  }

  private heed({ kind, cause }: Trouble): void {
    if (this.ended.signal.aborted) return;
    if (kind === 'killed' && this.started) this.abandon(new Killed(cause));
    else if (kind !== 'waiting') this.lose(cause);
    else if (cause !== this.waitsFor) this.say(`[waiting: ${cause}]\n`);
    this.waitsFor = cause;
  }

  private lose(cause: string): void {
    this.abandon(new Refusal('unavailable', cause));
  }
}

/** A pod that needs no name server cannot use one to send data out. */
async function byAddress(named: string): Promise<string> {
  const url = new URL(named);
  try {
    const { address, family } = await lookup(url.hostname.replace(/^\[|\]$/g, ''));
    url.hostname = family === 6 ? `[${address}]` : address;
    return url.origin;
  } catch (error) {
    throw new Refusal('unavailable', `CADRE_RELAY_URL leads nowhere: ${messageOf(error)}`);
  }
}
