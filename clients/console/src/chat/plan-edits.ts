import { distinct } from '@cadre/domain';

interface Linked {
  key: string;
  blockedBy: string[];
}

/** Replaces the draft with that key, or adds it. */
export function withDraft<Draft extends Linked>(drafts: readonly Draft[], draft: Draft): Draft[] {
  const at = drafts.findIndex(({ key }) => key === draft.key);
  return at < 0 ? [...drafts, draft] : drafts.with(at, draft);
}

/** What waited for the removed draft waits for its blockers instead, so the order holds. */
export function withoutDraft<Draft extends Linked>(drafts: readonly Draft[], key: string): Draft[] {
  const inherited = drafts.find((draft) => draft.key === key)?.blockedBy ?? [];
  return drafts
    .filter((draft) => draft.key !== key)
    .map((draft) => ({
      ...draft,
      blockedBy: distinct(draft.blockedBy.flatMap((each) => (each === key ? inherited : each))),
    }));
}

/** The drafts that this one can wait for without making a cycle. */
export function possibleBlockers<Draft extends Linked>(
  drafts: readonly Draft[],
  key: string,
): Draft[] {
  const behind = new Set([key]);
  for (const reached of behind)
    for (const draft of drafts) if (draft.blockedBy.includes(reached)) behind.add(draft.key);
  return drafts.filter((draft) => !behind.has(draft.key));
}

export function freshKey(drafts: readonly Linked[]): string {
  let number = drafts.length + 1;
  while (drafts.some(({ key }) => key === String(number))) number++;
  return String(number);
}
