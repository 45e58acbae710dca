import { CADRE, type Issue } from '@cadre/domain';
import { newest } from './prompts/newest.js';
import type { ExecuteTask } from './runtime-port.js';

/** What any run is told of its issue. Cadre's own comments would only repeat the rest of the prompt. */
export function issueFacts({
  id,
  draft,
  comments,
}: Issue): Pick<ExecuteTask, 'issue' | 'comments'> {
  return {
    issue: { id, title: draft.title, body: draft.body, writePaths: draft.writePaths },
    comments: newest(comments.filter(({ author }) => author !== CADRE)),
  };
}
