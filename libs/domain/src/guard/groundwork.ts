import { RunKind } from '@cadre/contracts';
import type { Chat } from '../chat/chat.js';
import type { Plan } from '../plan/plan.js';

export const GROUNDWORK_RULE = 'orchestrator-groundwork';

export const GROUNDWORK_REFUSAL = `Refused by ${GROUNDWORK_RULE}: work has been handed out in this chat, so you no longer read source, run commands or use the network here. Delegate it to the member who owns it. You can still read the board and the source maps.`;

/** The guard judges only the orchestrator's own runs, and refuses only on the log's word that it has handed out work. */
export function forbidsGroundwork(plan: Plan, chat: Chat): boolean {
  return (
    chat.handedOut ||
    plan.live?.kind === RunKind.REPORT ||
    plan.delegation.pending.length + plan.delegation.reports.length > 0
  );
}

/** Before that, it only advises, and more firmly as the run grows. */
export function groundworkAdvice({
  calls,
  tokens,
  usd,
}: {
  calls: number;
  tokens: number;
  usd: number;
}): string {
  if (calls >= 25 || tokens >= 400_000 || usd >= 2)
    return 'Stop looking and plan now. This is groundwork, and it is what the specialists are for.';
  if (calls >= 10 || tokens >= 100_000 || usd >= 0.5)
    return 'You have looked at a good deal. Hand the details to the member who owns the source.';
  return calls === 1
    ? 'Look only as far as you need to split the work. The specialists do the groundwork.'
    : '';
}
