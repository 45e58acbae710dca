import { AccessRole, Reason, type Decision, type Plain } from '@cadre/contracts';
import type { Caller } from '../access/token.js';
import { asUser } from '../actors.js';
import type { Standing } from '../issue/issue.js';
import { speaksFor } from './approvers.js';

/** Whether an issue that waits for a person is one that this caller can move on. */
export function isInInboxOf(
  caller: Caller,
  { waiting, decisions }: Standing & { readonly decisions: readonly Plain<Decision>[] },
): boolean {
  const by = asUser(caller.user);
  switch (waiting?.reason) {
    case Reason.APPROVAL: {
      const asked = waiting.on.some((approver) =>
        speaksFor({ by, groups: [...caller.groups], inPlaceOf: [] }, approver),
      );
      // The detail is there only when an admin must decide in somebody's place.
      const inPlace = caller.role === AccessRole.ADMIN && waiting.detail !== '';
      return (
        inPlace ||
        (asked &&
          caller.role >= AccessRole.APPROVER &&
          !decisions.some((decision) => decision.by === by))
      );
    }
    case Reason.HUMAN_REVIEW:
    case Reason.PLAN_APPROVAL:
      return caller.role >= AccessRole.APPROVER;
    case Reason.PAUSED:
    case Reason.RATE_LIMITED:
      return caller.role === AccessRole.ADMIN;
    default:
      return caller.role >= AccessRole.CONTRIBUTOR;
  }
}
