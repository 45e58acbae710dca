import type { Origin, Plain } from '@cadre/contracts';
import { asUser, Refusal, type Caller } from '@cadre/domain';
import type { Cause } from '@cadre/event-log';

/** An authenticated call: who made it, and the cause of the commits that it leads to. */
export type Call = Caller & Cause & { readonly actor: string };

export function callOf(origin: Plain<Origin> | undefined): Call {
  if (!origin) throw new Refusal('unauthenticated', 'the request names no caller');
  const { user, role, groups, method, idempotencyKey } = origin;
  // One caller's key never stands for another's, nor for another kind of command.
  const key = idempotencyKey ? JSON.stringify([user, method, idempotencyKey]) : undefined;
  return { user, role, groups, actor: asUser(user), cause: method, idempotencyKey: key };
}
