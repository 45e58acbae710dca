import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceName } from '@cadre/domain';
import type { Dice } from '@cadre/testing';
import type { Deployment } from './deployment.js';

/** Longer than a heartbeat lasts, and than the sweep that then takes its runs over. */
const PAST_HEARTBEAT_MS = 18_000;

export type Fault =
  | { kind: 'kill a service' | 'stop a service' | 'freeze a service'; service?: ServiceName }
  | { kind: 'kill the leader' }
  | { kind: 'kill the bus' | 'freeze the bus'; seconds: number };

export function harmsTheBus({ kind }: Fault) {
  return !kind.endsWith('service');
}

/** Resolves once the fault is over. False if it found nothing running to strike. */
export async function inflict(fault: Fault, deployment: Deployment, dice: Dice) {
  const { nats, services } = deployment;
  switch (fault.kind) {
    case 'kill a service':
    case 'stop a service':
    case 'freeze a service': {
      const victim = dice.pick(
        services.filter(({ name, ready }) => ready && name === (fault.service ?? name)),
      );
      if (!victim) return false;
      if (fault.kind === 'freeze a service') await victim.freeze(PAST_HEARTBEAT_MS);
      else await victim.end(fault.kind === 'kill a service' ? 'SIGKILL' : 'SIGTERM');
      return true;
    }
    case 'kill the leader': {
      const leader = await deployment.leader();
      await nats.kill(leader);
      await deployment.leader();
      await nats.restart(leader);
      return true;
    }
    case 'kill the bus':
      await Promise.all(nats.names.map((name) => nats.kill(name)));
      await sleep(fault.seconds * 1_000);
      await Promise.all(nats.names.map((name) => nats.restart(name)));
      return true;
    case 'freeze the bus':
      for (const name of nats.names) nats.signal(name, 'SIGSTOP');
      await sleep(fault.seconds * 1_000);
      for (const name of nats.names) nats.signal(name, 'SIGCONT');
      return true;
  }
}
