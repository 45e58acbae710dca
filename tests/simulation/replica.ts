import { service as approval } from '@cadre/approval';
import { BlobStore, Bus, isOutage, Presence, type Prompt } from '@cadre/bus';
import { messageOf, type ServiceName } from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { service as executor } from '@cadre/executor';
import { service as gateway } from '@cadre/gateway';
import { Mirrors } from '@cadre/git';
import { service as integrator } from '@cadre/integrator';
import { service as notifier } from '@cadre/notifier';
import { service as planner } from '@cadre/planner';
import { Logger, reconcile, SANDBOX, Settings, type ReconcilerOptions } from '@cadre/platform';
import { service as reviewer } from '@cadre/reviewer';
import { service as router } from '@cadre/router';
import { MemorySandbox } from '@cadre/testing';
import { Registry } from 'prom-client';
import { blobsOf, busOf, mirrorsOf, storeOf } from './connections.js';
import { programsOf } from './programs.js';
import { Wiring, type Handler } from './wiring.js';
import type { World } from './world.js';

const WORKERS = [planner, executor, reviewer, integrator];
export const SERVICES = [...WORKERS, gateway, router, approval, notifier];

/** One process of a service: its real classes, on connections to the simulated world. */
export class Replica {
  readonly name: string;
  dead = false;
  frozenUntil = 0;
  cutUntil = 0;
  log!: EventLog;
  wiring!: Wiring;
  handlers = new Map<string, Handler>();
  private presence?: Presence;
  private readonly stopping = new AbortController();

  constructor(
    private readonly world: World,
    readonly service: ServiceName,
  ) {
    this.name = `${service}-${world.dice.hex(4)}`;
  }

  async boot() {
    const { world, service } = this;
    const definition = SERVICES.find(({ name }) => name === service)!;
    const bus = busOf(world, this);
    while (WORKERS.includes(definition) && !this.presence)
      this.presence = await Presence.start(bus, service).catch(() => undefined);

    const snapshots = { get: async () => undefined, put: async () => undefined };
    this.log = new EventLog({ store: storeOf(world, this), snapshots, service, now: Date.now });
    const quiet = () => undefined;
    const logger = {
      debug: quiet,
      info: quiet,
      warn: quiet,
      error: this.complain,
    } as unknown as Logger;
    const parts: [unknown, unknown][] = [
      [Settings, { variables: {} }],
      [Bus, bus],
      [Presence, this.presence],
      [EventLog, this.log],
      [Logger, logger],
      [Registry, new Registry()],
      [BlobStore, blobsOf(world, this)],
      [Mirrors, mirrorsOf(world, this)],
      [SANDBOX, new MemorySandbox(programsOf(world))],
    ];
    this.wiring = new Wiring(definition.module, new Map(parts));
    this.handlers = this.wiring.handlers();
    world.replicas.add(this);

    const transport = this as unknown as ReconcilerOptions['transport'];
    if (this.handlers.size > 0)
      await reconcile({ service, bus, transport, logger, signal: this.stopping.signal });
  }

  async prompt(kind: string, prompt: Prompt) {
    await this.handlers.get(kind)?.(prompt);
  }

  async shutDown() {
    this.stopping.abort();
    await this.wiring.shutDown();
    await this.presence?.stop();
  }

  /** A fault of the world may be logged. Any other error is a fault of the service. */
  private readonly complain = ({ err }: { err: unknown }, what: string) => {
    const line = `${this.name}: ${what}: ${messageOf(err)}`;
    if (isOutage(err) || line.endsWith('lost touch with the bus')) this.world.trace?.(line);
    else this.world.guarantees.broken(line);
  };
}
