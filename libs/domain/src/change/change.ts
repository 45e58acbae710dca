import type { Change, Plain } from '@cadre/contracts';
import { pathMatcher } from '../paths/index.js';

/** The text whose hash is a change's digest: what an approver's yes is bound to. */
export function digestedText(
  source: string,
  change: Pick<Plain<Change>, 'branch' | 'base' | 'tree' | 'files' | 'summary'>,
): string {
  return JSON.stringify([
    source,
    change.branch,
    change.base,
    change.tree,
    change.files.length === 0 ? change.summary : '',
  ]);
}

/** Whether an issue may change a file. With no write paths it may change any. */
export function writeScope(
  writePaths: readonly string[],
  sharedPaths: readonly string[],
): (path: string) => boolean {
  return writePaths.length === 0 ? () => true : pathMatcher([...writePaths, ...sharedPaths]);
}
