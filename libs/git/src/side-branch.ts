import { listed, Refusal } from '@cadre/domain';
import { textOf } from './git-process.js';
import type { Publication } from './mirror-port.js';
import { CADRE, objectId, type ObjectStore } from './object-store.js';
import { push } from './push.js';
import type { Remote } from './remote-url.js';
import { replay } from './replay.js';
import { FETCH_ONLY, talkTo, unreachable } from './transport.js';

/** The branch of a pull request. Cadre replaces its own commit there, and keeps everyone else's. */
export class SideBranch {
  private readonly ref: string;

  constructor(
    private readonly store: ObjectStore,
    private readonly remote: Remote,
    private readonly name: string,
  ) {
    this.ref = `refs/heads/${name}`;
  }

  /** Undefined when the source has no such branch. */
  async head(): Promise<string | undefined> {
    const result = await talkTo(this.remote, ['ls-remote', '--', this.remote.url, this.ref]);
    if (result.code !== 0) throw unreachable(this.remote, result);
    const lines = textOf(result).split('\n');
    return lines.find((line) => line.endsWith(`\t${this.ref}`))?.split('\t')[0];
  }

  /**
   * The head that puts `commit` in the place of `earlier`, Cadre's last commit on the branch:
   * `commit` itself, or a merge with whatever others have pushed since.
   */
  async headWith(commit: string, head: string | undefined, earlier: string): Promise<string> {
    if (head === undefined || head === earlier) return commit;
    await this.fetch(head);
    const made = await this.store.git(['log', '-1', '--format=%ce %P', objectId(head)]);
    const [committer, ...parents] = textOf(made).split(' ');
    if (committer === CADRE.GIT_COMMITTER_EMAIL && parents.length === 1) return commit;
    if (earlier === '')
      throw new Refusal('wrong_state', `${this.name} holds others' commits: delete it, then retry`);

    await this.fetch(earlier);
    const theirs = await this.store.commit({
      ...(await this.store.linksOf(head)),
      parent: earlier,
    });
    const merged = await replay(this.store, theirs, (await this.store.linksOf(commit)).tree);
    if (merged.kind === 'conflict') {
      throw new Refusal(
        'wrong_state',
        `commits that others pushed to ${this.name} conflict with the fix in ${listed(merged.files)}: revert them there, then retry`,
      );
    }
    const env = { ...CADRE, GIT_AUTHOR_NAME: 'Cadre', GIT_AUTHOR_EMAIL: CADRE.GIT_COMMITTER_EMAIL };
    const args = ['commit-tree', merged.tree, '-p', head, '-p', objectId(commit)];
    const input = 'Merge the approved change with commits made outside Cadre\n';
    return textOf(await this.store.git(args, { input, env }));
  }

  move(from: string | undefined, to: string): Promise<Publication> {
    return push(this.store, this.remote, { ref: this.ref, from, to });
  }

  /** Whether the source would let the branch be made. Nothing is pushed. */
  rehearse(commit: string): Promise<Publication> {
    const dryRun = { ref: this.ref, from: undefined, to: commit, dryRun: true };
    return push(this.store, this.remote, dryRun);
  }

  private async fetch(commit: string): Promise<void> {
    const known = await this.store.git(['cat-file', '-e', objectId(commit)], { accept: [1] });
    if (known.code === 0) return;
    const args = ['fetch', '--quiet', ...FETCH_ONLY, '--', this.remote.url, commit];
    const result = await talkTo(this.remote, args, this.store.dir);
    if (result.code !== 0) throw unreachable(this.remote, result);
  }
}
