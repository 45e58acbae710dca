import type { Aggregate, Ref, Stamp } from '@cadre/domain';
import { fold, type CommitStore, type Folded } from '@cadre/event-log';
import { isNextBy, type Moment } from './moment.js';
import { readThrough, readWhole } from './read-through.js';

/** More than a plan's issues, so that most are finished before they make room for newer ones. */
const HELD = 250;
const AT_ONCE = 50;

/** One aggregate at a moment, from its own commits. Those that `known` holds are not folded again. */
export async function stateAt<State extends Stamp>(
  store: CommitStore,
  aggregate: Aggregate<State>,
  { workspace, id }: Ref,
  moment: Moment,
  known?: Folded<State>,
): Promise<Folded<State> | undefined> {
  const scope = { workspace, kind: aggregate.kind, id };
  const last = (await store.last(scope))?.position ?? 0;
  if (last === known?.position) return known;
  let folded = known;
  for await (const batch of readWhole(store, scope, last))
    for (const stored of batch)
      if (isNextBy(moment, folded, stored)) folded = fold(aggregate, folded, stored);
  return folded;
}

/**
 * Every aggregate of a kind at a moment, oldest first. One pass over the log folds only the newest
 * few. Each older one is brought up to the moment on its own and let go, so memory does not grow.
 */
export async function* statesAt<State extends Stamp>(
  store: CommitStore,
  aggregate: Aggregate<State>,
  workspace: string,
  moment: Moment,
): AsyncGenerator<Folded<State>> {
  const held = new Map<string, Folded<State>>();
  const releaseOldest = (): Promise<Folded<State>[]> =>
    Promise.all(
      [...held].slice(0, AT_ONCE).map(async ([id, known]) => {
        held.delete(id);
        return (await stateAt(store, aggregate, { workspace, id }, moment, known)) ?? known;
      }),
    );

  const scope = { workspace, kind: aggregate.kind };
  for await (const batch of readThrough(store, scope, 0, moment.position)) {
    for (const stored of batch) {
      const id = stored.commit.aggregateId;
      const before = held.get(id);
      if (isNextBy(moment, before, stored)) held.set(id, fold(aggregate, before, stored));
      if (held.size === HELD + AT_ONCE) yield* await releaseOldest();
    }
  }
  while (held.size > 0) yield* await releaseOldest();
}
