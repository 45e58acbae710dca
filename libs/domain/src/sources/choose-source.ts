import type { Plain, Source } from '@cadre/contracts';
import { quoted } from '../config/names.js';
import { Refusal } from '../refusal.js';
import { listOf, partsOf, wordsOf } from '../words.js';
import { locationOf } from './location.js';

export interface SourceHints {
  /** Empty when the issue names none. */
  readonly source: string;
  readonly title: string;
  readonly labels: readonly string[];
}

// Where people keep any repository, and words of any title.
const MEANINGLESS = new Set(
  listOf(`code, dev, git, projects, repo, repos, src, srv, tmp, work, workspace, a, an, and, for, in,
    my, of, on, the, to`),
);

export function chooseSource(draft: SourceHints, sources: readonly Plain<Source>[]): Plain<Source> {
  const wanted = draft.source.trim().toLowerCase();
  const chosen = wanted
    ? sources.find(({ name }) => name.toLowerCase() === wanted)
    : (hintedSource(draft, sources) ?? sources.find(({ primary }) => primary) ?? sources[0]);
  if (chosen) return chosen;

  const names = sources.map(({ name }) => name).join(', ');
  throw new Refusal(
    'invalid',
    names
      ? `unknown source ${quoted(draft.source)}; the sources are ${names}`
      : 'the workspace has no source; add one to cadre.yaml',
  );
}

function hintedSource(
  draft: SourceHints,
  sources: readonly Plain<Source>[],
): Plain<Source> | undefined {
  const said = new Set([draft.title, ...draft.labels].flatMap(wordsOf));
  const holders = new Map<string, number>();
  for (const { name, repo } of sources) {
    for (const token of tokensOf(`${name} ${repo}`))
      holders.set(token, (holders.get(token) ?? 0) + 1);
  }

  const hinted = sources.filter(({ name, repo }) => {
    const { own, parent } = locationOf(repo);
    return tokensOf(`${name} ${own} ${parent}`).some(
      (token) =>
        said.has(token) &&
        holders.get(token) === 1 &&
        (!MEANINGLESS.has(token) || token === name.toLowerCase()),
    );
  });
  return hinted.length === 1 ? hinted[0] : undefined;
}

function tokensOf(text: string): string[] {
  return [...new Set([...wordsOf(text), ...partsOf(text)])];
}
