export type RefusalCode =
  | 'invalid'
  | 'over_limit'
  | 'not_found'
  | 'wrong_state'
  | 'stale_digest'
  | 'forbidden'
  | 'unauthenticated'
  | 'unavailable';

/** An expected "no", in one line that a user can act on. Only `unavailable` is worth a retry. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
