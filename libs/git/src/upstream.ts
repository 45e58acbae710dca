import type { Publication } from './mirror-port.js';
import type { RawPath } from './raw-path.js';

/** What differs between kinds of source: how their branch is read and moved. */
export interface Upstream {
  /** Whether every mirror can get a change's base from the source. */
  readonly sharedHistory: boolean;
  /** Brings the branch into the store. */
  fetch(): Promise<string>;
  contains(tip: string, commit: string): Promise<boolean>;
  /** The paths that differ between two tips through a user's uncommitted work. */
  uncommitted(base: string, tip: string): Promise<RawPath[]>;
  publish(oldTip: string, newTip: string): Promise<Publication>;
}

export function filesInTheWay(folder: string, files: string[]): Publication & { kind: 'refused' } {
  const more = files.length > 10 ? ` and ${files.length - 10} more` : '';
  const names = files.slice(0, 10).map((file) => JSON.stringify(file).slice(1, -1));
  const reason = `your own work in ${folder} is in the way (${names.join(', ')}${more}): move it aside, then retry`;
  return { kind: 'refused', reason };
}
