import type { Commit } from '@cadre/contracts';
import type { ServiceName } from '@cadre/domain';
import {
  Dice,
  filesOf,
  MemoryLog,
  MemorySource,
  Scheduler,
  treeOf,
  type Owner,
} from '@cadre/testing';
import { ErrorCode, NatsError } from 'nats';
import { Deliveries } from './deliveries.js';
import { Guarantees } from './guarantees.js';
import { Replica, SERVICES } from './replica.js';

const TIMEOUT_MS = 5_000;
export const TIMEOUT = NatsError.errorForCode(ErrorCode.Timeout);

/** Everything outside the services: time, the network, the log, the bus and the repositories. */
export class World {
  readonly dice: Dice;
  readonly scheduler: Scheduler;
  readonly log = new MemoryLog();
  readonly blobs = new Map<string, Uint8Array>();
  readonly beats = new Map<string, number>();
  readonly sources = { api: new MemorySource('/api'), web: new MemorySource('/web') };
  readonly deliveries = new Deliveries(this);
  readonly guarantees = new Guarantees(this);
  readonly replicas = new Set<Replica>();
  readonly faults: Record<string, number> = {};
  /** How likely a fault is at each write. 0 once the world is healed. */
  hazard = 0;
  blobsAwayUntil = 0;

  constructor(
    seed: number,
    readonly trace?: (line: string) => void,
  ) {
    this.dice = new Dice(seed);
    this.scheduler = new Scheduler(this.dice);
    for (const { name } of [...SERVICES, ...SERVICES]) this.start(name);
  }

  /** Whether a fault happens now. */
  strikes(fault: string, weight = 1, victim?: Replica) {
    if (!this.dice.chance(this.hazard * weight)) return false;
    this.faults[fault] = (this.faults[fault] ?? 0) + 1;
    if (victim) this.trace?.(`${fault}: ${victim.name}`);
    return true;
  }

  latency() {
    return this.strikes('slow message', 0.5)
      ? this.dice.between(100, 3_000)
      : this.dice.between(0.1, 20);
  }

  /** How long a program runs. An issue with `endless` in its title never ends by itself. */
  durationOf(title = '') {
    if (title.includes('endless')) return Infinity;
    return this.dice.between(10, this.dice.pick([200, 200, 3_000]));
  }

  start(service: ServiceName, afterMs = 0) {
    const replica = new Replica(this, service);
    this.scheduler.after(afterMs, replica, () => void replica.boot());
  }

  anyReplica(service: string): Replica | undefined {
    const connected = ({ cutUntil }: Replica) => cutUntil <= this.scheduler.now;
    return this.dice.pick(
      [...this.replicas].filter((each) => each.service === service && connected(each)),
    );
  }

  /** Either half of the trip can be lost, and the caller can die or freeze between the two. */
  roundTrip<Result>(caller: Replica, weight: number, effect: () => Result): Promise<Result> {
    const { scheduler } = this;
    const isCut = () => caller.cutUntil > scheduler.now;
    return new Promise((resolve, reject) => {
      const timeOut = () => scheduler.after(TIMEOUT_MS, caller, () => reject(TIMEOUT));
      if (isCut() || this.strikes('lost request', weight / 2, caller)) return void timeOut();
      scheduler.after(this.latency(), undefined, () => {
        const result = effect();
        this.endanger(caller, weight);
        if (isCut() || this.strikes('lost reply', weight, caller)) timeOut();
        else scheduler.after(this.latency(), caller, () => resolve(result));
      });
    });
  }

  /** Hands a request to a replica of a service, and carries its answer or refusal back. */
  ask(caller: Owner, service: string, answer: (replica: Replica) => Promise<unknown>) {
    const { scheduler } = this;
    return new Promise((resolve, reject) => {
      const deadline = scheduler.after(TIMEOUT_MS, caller, () => reject(TIMEOUT));
      const reply = (settle: (outcome: unknown) => void) => (outcome: unknown) => {
        if (this.strikes('lost reply', 2)) return;
        deadline.action = undefined;
        scheduler.after(this.latency(), caller, () => settle(outcome));
      };
      const replica = this.anyReplica(service);
      if (replica)
        scheduler.after(this.latency(), replica, () =>
          answer(replica).then(reply(resolve), reply(reject)),
        );
    });
  }

  append(writer: Replica, commit: Commit, expected: number) {
    const stored = this.log.append(commit, expected);
    if (stored === 'conflict') return stored;
    this.guarantees.committed(writer, commit);
    this.deliveries.announce(stored);
    return stored;
  }

  /** Somebody outside Cadre moves the branch. */
  commitOnTheSide(source: MemorySource) {
    const parent = source.tip;
    const tree = treeOf({ ...filesOf(source.read(parent).tree), 'shared.txt': this.dice.hex(8) });
    source.tip = source.commit({ tree, parent, author: '', message: '' });
  }

  endanger(replica: Replica, weight: number) {
    if (!this.replicas.has(replica)) return;
    const spell = () => this.scheduler.now + this.dice.between(1_000, 25_000);
    if (this.strikes('crash', weight / 2, replica)) this.crash(replica);
    else if (this.strikes('freeze', weight / 2, replica)) replica.frozenUntil = spell();
    else if (this.strikes('cut', weight / 4, replica)) replica.cutUntil = spell();
    else if (this.strikes('shutdown', weight / 4, replica)) this.shutDown(replica);
  }

  shutDown(replica: Replica) {
    this.replicas.delete(replica);
    this.scheduler.after(0, replica, () => replica.shutDown().then(() => this.crash(replica)));
  }

  /** Another replica takes its place a little later. */
  crash(replica: Replica) {
    replica.dead = true;
    this.replicas.delete(replica);
    this.start(replica.service, this.dice.between(100, 5_000));
  }
}
