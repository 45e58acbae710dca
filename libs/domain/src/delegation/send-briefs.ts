import type { Anchor, Change, Config, FactOf, Member, Plain } from '@cadre/contracts';
import { byteLength, LIMITS } from '../limits.js';
import type { Claim } from '../runs/run-history.js';
import type { Setback } from '../runs/run-result.js';
import { findMember } from '../team/index.js';
import { clip } from '../text.js';
import { hasReportsToSee, type Brief, type Delegation, type Refused } from './delegation.js';

/** How a run ends when its member hands out briefs. With none, it only goes on waiting. */
export interface Delegated {
  readonly kind: 'delegated';
  readonly summary: string;
  readonly asks: readonly { readonly to: string; readonly brief: string }[];
  /** Whether the chat that the work came from is archived. */
  readonly archived: boolean;
  readonly work?: Plain<Change> | undefined;
}

export interface Sender {
  /** The issue, plan or session. */
  readonly id: string;
  readonly run: Claim;
  readonly anchor: Plain<Anchor>;
  readonly pending: readonly Brief[];
  /** In a session, the briefs on whose behalf it delegates. */
  readonly parents: readonly Brief[];
}

export type RefusalReason =
  | 'unknown_member'
  | 'archived'
  | 'cycle'
  | 'not_allowed'
  | 'max_depth'
  | 'max_waiting_on'
  | 'over_limit';

const BRIEFS_IN_A_TURN = 20;

/** Sends the briefs that may be sent, and refuses each of the others with its code. */
export function sendBriefs(
  { id: sender, run, anchor, pending, parents }: Sender,
  { asks, archived, work }: Delegated,
  config: Plain<Config>,
): FactOf<'briefsSent'> {
  const chain = [...new Set([...parents.flatMap((parent) => parent.chain), run.member])];
  const depth = Math.max(0, ...parents.map((parent) => parent.depth)) + 1;
  const allowed = findMember(config.members, run.member)?.delegatesTo ?? [];
  const waitingOn = new Set(pending.filter(({ from }) => from === run.member).map(({ to }) => to));

  function objection(
    { id, owns }: Plain<Member>,
    text: string,
  ): [RefusalReason, string] | undefined {
    if (archived) return ['archived', 'the chat is archived'];
    if (chain.includes(id))
      return ['cycle', `${id} is already in this brief's chain: ${chain.join(', ')}`];
    if (owns === '') return ['not_allowed', `${id} owns nothing, so it takes no briefs`];
    if (allowed.length > 0 && !allowed.some((name) => findMember(config.members, name)?.id === id))
      return ['not_allowed', `${run.member} delegates only to ${allowed.join(', ')}`];
    if (depth > config.maxDelegationDepth)
      return ['max_depth', `briefs go at most ${config.maxDelegationDepth} deep`];
    if (!waitingOn.has(id) && waitingOn.size >= config.maxWaitingOn)
      return ['max_waiting_on', `${run.member} already waits on ${[...waitingOn].join(', ')}`];
    if (byteLength(text) > LIMITS.message.max)
      return ['over_limit', `a brief holds at most ${LIMITS.message.text}`];
    return undefined;
  }

  const briefs: Brief[] = [];
  const refusals: Refused[] = [];
  for (const [index, { to, brief: text }] of asks.slice(0, BRIEFS_IN_A_TURN).entries()) {
    const member = findMember(config.members, to.replace(/^@/, ''));
    const [code, detail = ''] = member
      ? (objection(member, text) ?? [])
      : ['unknown_member', 'nobody on the team has that id or name'];
    if (code) refusals.push({ to: clip(to, 100), code, detail });
    if (code || !member) continue;
    waitingOn.add(member.id);
    const serves = parents.map(({ id }) => id);
    briefs.push({
      id: derivedId('rq', run, index),
      from: run.member,
      to: member.id,
      text,
      sender,
      chain,
      depth,
      anchor,
      work,
      serves,
    });
  }
  if (asks.length > BRIEFS_IN_A_TURN)
    refusals.push({
      to: '',
      code: 'over_limit',
      detail: `only the first ${BRIEFS_IN_A_TURN} briefs of a turn are sent`,
    });
  return { case: 'briefsSent', value: { briefs, refusals } };
}

/** An id that follows from the run that asks for the thing, so that asking twice makes one. */
export function derivedId(prefix: string, run: Pick<Claim, 'id'>, index: number): string {
  return `${prefix}-${run.id.replace(/^\w+-/, '')}-${index + 1}`;
}

/** Going on waiting, with nothing to wait for, would never end. It is a failure instead. */
export function unlessAimless<Ending extends { readonly kind: string }>(
  ending: Ending | Delegated,
  delegation: Delegation,
  member: string,
): Ending | Delegated | Setback {
  const aimless =
    'asks' in ending && ending.asks.length === 0 && !hasReportsToSee(delegation, member);
  return aimless ? { kind: 'failed', cause: 'it reported delegated, but named no brief' } : ending;
}
