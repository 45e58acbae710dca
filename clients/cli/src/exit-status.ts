import { messageOf, Refusal } from '@cadre/domain';

export const EXIT = { ok: 0, failed: 1, badUsage: 2, waitsOnPerson: 3 } as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

export function exitStatusOf(error: unknown): ExitStatus {
  return error instanceof Refusal && error.code === 'invalid' ? EXIT.badUsage : EXIT.failed;
}

/** Whatever goes wrong in reading a config is a bad config. */
export function asBadConfig(error: unknown): never {
  throw new Refusal('invalid', messageOf(error));
}
