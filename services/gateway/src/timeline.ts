import { readThrough } from '@cadre/audit';
import type { Scope } from '@cadre/bus';
import type { ListEventsRequest, ListEventsResponse, Plain } from '@cadre/contracts';
import type { CommitStore, StoredCommit } from '@cadre/event-log';
import { PAGE_BYTES, sizeOfPage } from '@cadre/read-model';

/** Commits that can be read either way from a position. Both give them oldest first. */
export interface Timeline {
  /** The position of the first, or 0 while there is none. */
  first(): Promise<number>;
  /** Some of the first after the position: at least one, if there is any. */
  after(position: number): Promise<StoredCommit[]>;
  /** The last `count` at or before the position, or as many as fill a page. */
  upTo(position: number, count: number): Promise<StoredCommit[]>;
}

export async function pageOf(
  timeline: Timeline,
  { from, pageSize }: Pick<ListEventsRequest, 'from' | 'pageSize'>,
  now: number,
): Promise<Plain<ListEventsResponse>> {
  const size = sizeOfPage(pageSize);
  const end = from.case === 'before' ? Math.min(Number(from.value) - 1, now) : now;
  const finding =
    from.case === 'after'
      ? timeline.after(Math.min(Number(from.value), now))
      : timeline.upTo(end, size);
  const [first, newest, found] = await Promise.all([
    timeline.first(),
    from.case === undefined ? finding : timeline.upTo(now, 1),
    finding,
  ]);
  const page =
    from.case === 'after'
      ? fitting(found.filter(({ position }) => position <= now).slice(0, size))
      : fitting(found.toReversed()).reverse();
  return {
    entries: page.map(({ position, commit }) => ({ position: BigInt(position), commit })),
    firstPosition: BigInt(first),
    lastPosition: BigInt(newest.at(-1)?.position ?? 0),
  };
}

export function storyTimeline(story: readonly StoredCommit[]): Timeline {
  return {
    first: () => Promise.resolve(story[0]?.position ?? 0),
    after: (start) => Promise.resolve(story.filter(({ position }) => position > start)),
    upTo: (end, count) =>
      Promise.resolve(story.filter(({ position }) => position <= end).slice(-count)),
  };
}

/** For each log, where each scope begins. That never changes, and finding it reads a whole batch. */
const beginnings = new WeakMap<CommitStore, Map<string, number>>();

export function logTimeline(store: CommitStore, scope: Scope): Timeline {
  /** Undefined where there are more than two reads give. */
  async function between(start: number, end: number): Promise<StoredCommit[] | undefined> {
    const batches: StoredCommit[][] = [];
    for await (const batch of readThrough(store, scope, start, end))
      if (batch.length > 0 && batches.push(batch) > 2) return undefined;
    return batches.flat();
  }

  return {
    async first() {
      const known = beginnings.get(store) ?? new Map<string, number>();
      const key = JSON.stringify(scope);
      const position = known.get(key) || ((await store.read(scope, 0))[0]?.position ?? 0);
      beginnings.set(store, known.set(key, position));
      return position;
    },

    after: (position) => store.read(scope, position),

    // The log is read only forwards, and others' commits may leave any gap. So the stretch looked
    // at widens until it meets commits, and narrows again if it has met too many.
    async upTo(position, count) {
      let found: StoredCommit[] = [];
      let [end, width, growth] = [position, count, 8];
      while (end > 0 && found.length < count && fitting(found).length === found.length) {
        const start = Math.max(0, end - width);
        const stretch = await between(start, end);
        if (stretch) [found, end, width] = [[...stretch, ...found], start, width * growth];
        else [width, growth] = [Math.ceil((end - start) / 2), 1];
      }
      return found.slice(-count);
    },
  };
}

/** As many of the first as a page has bytes for, and always one. */
function fitting(commits: readonly StoredCommit[]): StoredCommit[] {
  let bytes = 0;
  return commits.filter((stored, at) => (bytes += stored.bytes.length) <= PAGE_BYTES || at === 0);
}
