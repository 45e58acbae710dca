import type { ExecuteTask } from '@cadre/agents';
import { listed, type Issue } from '@cadre/domain';
import { importChange, type ChangeHome } from '@cadre/platform';
import { backgroundOf } from './background.js';

export interface StartingPoint {
  readonly base: string;
  /** The base with the earlier change on top, where there is one. */
  readonly tree?: string;
  readonly background: ExecuteTask['background'];
}

/** The tip of the target branch. Whatever of the earlier change no longer fits there goes into the prompt. */
export async function startingPoint(home: ChangeHome, issue: Issue): Promise<StartingPoint> {
  const base = await home.mirror.tip();
  const earlier = issue.kept ?? issue.change;
  if (!earlier || earlier.files.length === 0) return { base, background: [] };

  const imported = await importChange(home, earlier);
  const replay = imported && (await home.mirror.replay(imported.commit, base));
  if (replay?.kind === 'clean') return { base, tree: replay.tree, background: [] };
  const title = replay
    ? `The earlier change, which is in the checkout except for ${listed(replay.files)}, where it conflicts with newer commits`
    : 'The earlier change, which is not in the checkout because its base has left the branch';
  return {
    base,
    tree: replay?.tree,
    background: [await backgroundOf(home.blobs, issue.workspace, title, earlier)],
  };
}
