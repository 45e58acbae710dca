import { distinct, partsOf, wordsOf } from '@cadre/domain';
import type { Mirror } from '@cadre/git';

const MAX_WORDS = 24;
const MAX_BYTES = 512 * 1024;
const NOT_HAND_WRITTEN =
  /(^|\/)(node_modules|vendor|dist|build)\/|[.-]lock(\.\w+)?$|\.(min\.js|map|svg)$/;
const FILLER = new Set(
  'the and for that this with from should when are not but can has have its into make please all you was will'.split(
    ' ',
  ),
);

/** The files that best match a text, best first. A word counts for more the fewer files hold it. */
export async function relevantFiles(
  mirror: Mirror,
  commit: string,
  text: string,
  limit: number,
): Promise<string[]> {
  const start = text.slice(0, 8_000);
  const words = distinct(
    [...wordsOf(start), ...partsOf(start)]
      .filter((word) => word.length > 2 && !FILLER.has(word))
      .map(stemOf),
  ).slice(0, MAX_WORDS);
  const files = (await mirror.listFiles(commit)).filter(
    ({ path, bytes }) => bytes <= MAX_BYTES && !NOT_HAND_WRITTEN.test(path),
  );
  const scores = new Map(files.map(({ path }) => [path, mentionScore(start, path)]));
  for (const word of words) {
    const lines = await mirror.search(commit, [word]);
    const rarity = Math.log(1 + files.length / Math.max(1, lines.size));
    for (const [path, score] of scores) {
      const inText = Math.min(2, Math.log2(1 + (lines.get(path) ?? 0)));
      scores.set(path, score + rarity * (inText + (path.toLowerCase().includes(word) ? 2 : 0)));
    }
  }
  return [...scores]
    .filter(([, score]) => score > 0)
    .sort(([, a], [, b]) => b - a)
    .slice(0, limit)
    .map(([path]) => path);
}

/** So that "parsing" finds `parse` and `parsed`. */
export function stemOf(word: string): string {
  return word
    .replace(/(?<=\w{3})(ings?|ies|ied|ed|es|e|y|(?<!s)s)$/, '')
    .replace(/(?<=\w\w([bdglmnprt]))\1$/, '');
}

/** A file that the text names outranks any that merely shares its words. */
function mentionScore(text: string, path: string): number {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (!name.includes('.')) return 0;
  if (text.includes(path)) return 2_000;
  return text.includes(name) ? 1_000 : 0;
}
