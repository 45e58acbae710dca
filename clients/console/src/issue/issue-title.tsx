import { IssueService } from '@cadre/contracts';
import { clip } from '@cadre/domain';
import type { ReactNode } from 'react';
import { useCall } from '../api/calls.js';

/** Asked for once, since a title never changes. A request that was only answered has none. */
export function IssueTitle({ id }: { id: string }): ReactNode {
  const issue = useCall(IssueService.method.getIssue, { id }, { follows: 'fixed' }).data?.issue;
  return issue?.title || clip(issue?.body ?? '', 120) || id;
}
