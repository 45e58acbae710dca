import { commitMessage, listed, type Issue, type Landing } from '@cadre/domain';
import type { LandingSite } from './landing-site.js';

/** The issue's one commit on top of `parent`, or why there is none. */
export async function build(
  site: LandingSite,
  issue: Issue,
  parent: string,
  message = commitMessage(issue),
): Promise<string | Landing> {
  const { mirror } = site;
  const change = await site.verify(issue);
  if ('problem' in change)
    return { kind: 'unfit', cause: `The change cannot land: ${change.problem}.` };
  const replay = await mirror.replay(change.commit, parent);
  if (replay.kind === 'conflict') {
    const ownWork = await mirror.ownWorkIn(replay.files, change.base, parent);
    if (ownWork) return refused(ownWork);
    return {
      kind: 'unfit',
      cause: `The change conflicts with newer commits on ${mirror.branch} in ${listed(replay.files)}.`,
    };
  }
  const parentTree = await mirror.treeOf(parent);
  if (replay.tree === parentTree) return { kind: 'already_there', commit: parent };

  const result = await site.regenerate(parent, replay.tree);
  if ('problem' in result) {
    const withoutChange = await site.regenerate(parent, parentTree);
    return 'problem' in withoutChange
      ? { kind: 'source_broken', cause: `On ${mirror.branch} by itself, ${withoutChange.problem}` }
      : { kind: 'unfit', cause: `With this change, ${result.problem}` };
  }
  return mirror.commit({
    tree: result.tree,
    parent,
    author: issue.change?.author || 'Cadre',
    message,
  });
}

/** A failed check is the change's fault, unless the tip fails without it. */
export function blame(
  { mirror }: LandingSite,
  failure: string,
  tipFailure: string | undefined,
): Landing {
  return tipFailure === undefined
    ? { kind: 'unfit', cause: `On the newest ${mirror.branch}, ${failure}` }
    : {
        kind: 'source_broken',
        cause: `${mirror.branch} fails by itself, so nothing can land: ${tipFailure}`,
      };
}

export function refused(reason: string): Landing {
  return { kind: 'refused', cause: `Landing was refused: ${reason}` };
}
