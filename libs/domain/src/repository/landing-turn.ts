import type { Fact } from '@cadre/contracts';
import type { Repository } from './repository.js';

/** Takes the landing queue if it is free, or if it is held by `lost`, a worker known to be dead. */
export function takeTurn({ lander }: Repository, worker: string, lost: string): Fact[] {
  return lander !== worker && (lander === '' || lander === lost)
    ? [{ case: 'landingTurnTaken', value: { worker } }]
    : [];
}

export function giveBackTurn({ lander }: Repository, worker: string): Fact[] {
  return lander === worker ? [{ case: 'landingTurnTaken', value: { worker: '' } }] : [];
}
