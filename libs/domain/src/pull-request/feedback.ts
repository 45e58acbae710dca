import { clip, clipStart, oneLine } from '../text.js';
import type { HostedPullRequest } from './pull-request.js';

/** One job of the host's CI, on the pull request's head. */
export type HostCheck =
  | { readonly outcome: 'running' | 'no_failure' }
  | {
      readonly outcome: 'failed';
      readonly id: string;
      readonly name: string;
      readonly output: string;
      readonly failedAt: number;
    };

/** The text of a review, or one of its comments on a line. */
export interface ReviewComment {
  readonly id: string;
  readonly author: string;
  /** Whether its author is a person with write access to the repository. */
  readonly trusted: boolean;
  /** `FILE:LINE`, where it has one. */
  readonly place: string;
  readonly text: string;
}

export interface Feedback {
  readonly checks: readonly HostCheck[];
  readonly comments: readonly ReviewComment[];
  /** Why some of it could not be read. Empty when all could. */
  readonly problem: string;
}

export const NO_FEEDBACK: Feedback = { checks: [], comments: [], problem: '' };

/** Rounds are few, so a failure waits this long for the checks that are still running. */
const GATHER_MS = 10 * 60_000;
const ITEM_CHARACTERS = 6_000;
const ROUND_CHARACTERS = 60_000;

/** What the executor has yet to hear. What does not fit in one round is left for the next. */
export function newFeedback(
  handled: readonly string[],
  { url, head, base, conflicts }: HostedPullRequest,
  { checks, comments }: Feedback,
  now: number,
): { ids: string[]; text: string } {
  const heard = new Set(handled);
  const isNew = ({ id }: { id: string }): boolean => !heard.has(id);
  const failures = checks.filter((check) => check.outcome === 'failed').filter(isNew);
  const others = [
    ...(conflicts ? [{ id: `conflict:${head}`, text: `It conflicts with ${base} now.` }] : []),
    ...comments
      .filter(({ trusted }) => trusted)
      .map(({ id, author, place, text }) => ({
        id,
        text: clip(`${author} wrote${place && ` on ${place}`}:\n${text}`, ITEM_CHARACTERS),
      })),
  ].filter(isNew);
  const gathering =
    others.length === 0 &&
    checks.some(({ outcome }) => outcome === 'running') &&
    failures.every(({ failedAt }) => now - failedAt < GATHER_MS);
  const items = [
    ...others,
    ...(gathering ? [] : failures).map(({ id, name, output }) => ({
      id,
      text: `The check ${clip(oneLine(name), 200)} failed.\n${clipStart(output, ITEM_CHARACTERS)}`,
    })),
  ];

  let room = ROUND_CHARACTERS;
  const taken = items.filter(({ text }) => (room -= text.length + 2) >= 0);
  return {
    ids: taken.map(({ id }) => id),
    text: [`On ${url}:`, ...taken.map(({ text }) => text.trim())].join('\n\n'),
  };
}
