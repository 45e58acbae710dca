import { CADRE, type Issue } from '@cadre/domain';
import { delegationFactsFor } from './delegating.js';
import { newest } from './prompts/newest.js';
import type { DelegationFacts, ExecuteTask } from './runtime-port.js';

/** What any run is told of its issue. Cadre's own comments would only repeat the rest of the prompt. */
export function issueFacts(
  { id, draft, comments, delegation }: Issue,
  member: string,
): Pick<ExecuteTask, 'issue' | 'comments'> & DelegationFacts {
  return {
    ...delegationFactsFor(member, delegation),
    issue: { id, title: draft.title, body: draft.body, writePaths: draft.writePaths },
    comments: newest(comments.filter(({ author }) => author !== CADRE)),
  };
}
