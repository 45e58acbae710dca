import { Reason } from '@cadre/contracts';
import { isTerminal, waitsFor, type Standing } from '../issue/issue.js';

/** The part of an issue's standing that matters to its plan. Empty while it moves. */
export function restingPlace(issue: Standing | undefined): string {
  const rests =
    issue &&
    (isTerminal(issue) ||
      issue.waiting?.needsPerson === true ||
      waitsFor(issue, Reason.DEPENDENCY, Reason.DELEGATE));
  return rests ? [issue.status, issue.waiting?.reason, issue.waiting?.on].join() : '';
}
