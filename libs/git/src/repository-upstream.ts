import { Refusal } from '@cadre/domain';
import type { RepositoryLocation } from './location.js';
import type { Publication } from './mirror-port.js';
import type { ObjectStore } from './object-store.js';
import { push } from './push.js';
import type { RawPath } from './raw-path.js';
import { FETCH_ONLY, talkTo, unreachable } from './transport.js';
import type { Upstream } from './upstream.js';
import { UserRepository } from './user-repository.js';

const TIP = 'refs/cadre/tip';

/** A branch of a git repository, on this machine or another. */
export class RepositoryUpstream implements Upstream {
  readonly sharedHistory = true;
  private readonly ref: string;
  private readonly local: UserRepository | undefined;
  private fetched: string | undefined;

  constructor(
    private readonly store: ObjectStore,
    private readonly location: RepositoryLocation,
    private readonly branch: string,
  ) {
    this.ref = `refs/heads/${branch}`;
    if (location.kind === 'local') this.local = new UserRepository(store, location, this.ref);
  }

  async fetch(): Promise<string> {
    if (this.fetched && this.fetched === (await this.local?.tip())) return this.fetched;
    const { url } = this.location;
    const args = [
      'fetch',
      '--quiet',
      '--update-shallow',
      ...FETCH_ONLY,
      '--',
      url,
      `+${this.ref}:${TIP}`,
    ];
    const result = await talkTo(this.location, args, this.store.dir);
    if (result.stderr.includes("couldn't find remote ref")) {
      throw new Refusal('not_found', `${url} no longer has the branch ${this.branch}`);
    }
    if (this.local && result.stderr.includes('promisor remote')) {
      throw new Refusal('invalid', `${url} is a partial clone: name a full clone, or its URL`);
    }
    if (result.code !== 0) throw unreachable(this.location, result);
    return (this.fetched = await this.store.resolve(TIP));
  }

  contains(tip: string, commit: string): Promise<boolean> {
    return this.store.isAncestor(commit, tip);
  }

  /** A branch holds only what was committed. */
  uncommitted(): Promise<RawPath[]> {
    return Promise.resolve([]);
  }

  async publish(oldTip: string, newTip: string): Promise<Publication> {
    const outcome =
      (await this.local?.land(oldTip, newTip)) ??
      (await push(this.store, this.location, { ref: this.ref, from: oldTip, to: newTip }));
    if (outcome.kind === 'published') {
      await this.store.git(['update-ref', TIP, newTip]);
      this.fetched = newTip;
      return outcome;
    }
    // A race lost at the last moment looks like a refusal, and a repeated call like a race.
    const tip = await this.fetch();
    if (tip === oldTip) return outcome;
    return { kind: (await this.contains(tip, newTip)) ? 'published' : 'moved' };
  }
}
