import { Reason } from '@cadre/contracts';
import type { Issue, Standing } from './issue.js';

/** What a parked issue waits on when its change cannot land, so that approving it again is no use. */
export const A_FIX = 'a fix';

/** The command that moves a waiting issue on, or that follows it while it moves by itself. */
export function nextCommand(
  id: string,
  { waiting, action, reverts }: Standing & Partial<Pick<Issue, 'action' | 'reverts'>>,
): string {
  if (!waiting) return '';
  const [first = ''] = waiting.on;
  switch (waiting.reason) {
    case Reason.BACKLOG:
      return `cadre issue start ${id}`;
    case Reason.PLAN_APPROVAL:
      return `cadre plan accept ${id}`;
    case Reason.PAUSED:
    case Reason.RATE_LIMITED:
      return 'cadre resume';
    case Reason.QUESTION:
      return `cadre issue comment ${id} "ANSWER"`;
    case Reason.NO_OWNER:
      return first ? `cadre team hire ${first}` : `cadre issue wait ${id}`;
    case Reason.HUMAN_REVIEW:
      return first === A_FIX ? `cadre reject ${id} --reason "TEXT"` : `cadre approve ${id}`;
    case Reason.APPROVAL:
      return waiting.needsPerson ? `cadre approve ${id}` : `cadre issue wait ${id}`;
    case Reason.REJECTED:
      // With no executor a retry yields the same change, and so meets the same rejection.
      return action || reverts
        ? `cadre issue cancel ${id}`
        : `cadre issue retry ${id} --guidance "TEXT"`;
    case Reason.NEEDS_HELP:
      return `cadre issue retry ${id} --guidance "TEXT"`;
    case Reason.BUDGET:
    case Reason.SOURCE_BROKEN:
    case Reason.LANDING_REFUSED:
      return `cadre issue retry ${id}`;
    case Reason.BLOCKER_FAILED:
      return `cadre issue retry ${first}`;
    case Reason.DEPENDENCY:
      return `cadre issue show ${first}`;
    case Reason.PULL_REQUEST:
      return `cadre issue show ${id}`;
    case Reason.DELEGATE:
      return 'cadre team sessions';
    case Reason.LEASE:
    case Reason.CAPACITY:
    case Reason.REVIEW:
    case Reason.LANDING:
    case Reason.UNSPECIFIED:
      return `cadre issue wait ${id}`;
  }
}
