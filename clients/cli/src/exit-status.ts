import { Refusal } from '@cadre/domain';

export const EXIT = { ok: 0, failed: 1, badUsage: 2, waitsOnPerson: 3 } as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

export function exitStatusOf(error: unknown): ExitStatus {
  return error instanceof Refusal && error.code === 'invalid' ? EXIT.badUsage : EXIT.failed;
}

/** A config that is too large, or names something that is not there, is a bad config. */
export function asBadConfig(error: unknown): never {
  const isBad = error instanceof Refusal && ['over_limit', 'not_found'].includes(error.code);
  throw isBad ? new Refusal('invalid', error.message) : error;
}
