import { anIssue } from '../issue/issue-story.test-support.js';
import { anchorOfIssue } from './anchor.js';
import type { Brief, DelegateReport } from './delegation.js';

/** A brief from backend, on the issue `i-1`, to the deployer. */
export function aBrief(
  id: string,
  fields: Partial<Brief> = {},
  anchored: Partial<NonNullable<Brief['anchor']>> = {},
): Brief {
  const { state, workspace } = anIssue();
  const anchor = { ...anchorOfIssue(state, workspace), ...anchored };
  return {
    id,
    from: 'backend',
    to: 'deployer',
    text: 'Please deploy.',
    sender: 'i-1',
    chain: ['backend'],
    depth: 1,
    serves: [],
    anchor,
    ...fields,
  };
}

export function reportOn(brief: Brief | undefined, beneath: string[] = []): DelegateReport {
  if (!brief) throw new Error('no such brief was sent');
  return {
    briefs: [brief.id],
    from: brief.to,
    sender: brief.sender,
    outcome: 'done',
    summary: 'It is live.',
    beneath,
  };
}
