import { clip } from '@cadre/domain';
import { choose, type LocalModel } from '../local-model.js';
import { type Clues, LIKELY, rankPlaces } from './places.js';
import { chooseRegions, functionToAdd, reachesBeyond, type Region } from './regions.js';
import type { TextFile } from './text-file.js';

/** All that one try rewrites. */
export type Guess = { readonly file: TextFile; readonly regions: Region[] }[];

const MAX_OPTIONS = 12;
/** A file this short is copied safely, and quicker than a question about it is answered. */
const TINY_CHARACTERS = 400;

/** Where the change belongs, likeliest first. */
export async function guessesFor(
  model: LocalModel,
  targets: TextFile[][],
  given: Clues,
): Promise<Guess[]> {
  const [file, another] = targets[0] ?? [];
  const clues = {
    ...given,
    chosen: file && !another ? await askWhere(model, file, given) : undefined,
  };
  const choices = targets.map((files) =>
    files.map((file) => ({ file, all: chooseRegions(file, clues) })),
  );
  const guessAt = (index: number): Guess[] =>
    choices.map((files) => files.map(({ file, all }) => ({ file, regions: all.at(index) ?? [] })));
  return [...guessAt(0), ...guessAt(-1)].filter((guess) =>
    guess.every(({ regions }) => regions.length > 0),
  );
}

/** Where a task shares few words with the code, the model picks among the names. */
async function askWhere(
  model: LocalModel,
  file: TextFile,
  clues: Clues,
): Promise<string | undefined> {
  const { task } = clues;
  const places = rankPlaces(file, clues).filter(({ kind, name }) => kind !== 'type' && name !== '');
  const covered = places.reduce((sum, { start, end }) => sum + end - start, 0);
  const isOpen =
    (places[0]?.score ?? LIKELY) < LIKELY &&
    covered > file.lines.length / 2 &&
    (file.content ?? '').length > TINY_CHARACTERS &&
    !functionToAdd(task) &&
    !reachesBeyond(task);
  if (!isOpen) return undefined;
  const options = places.slice(0, MAX_OPTIONS);
  const heads = options.map((place) =>
    file.lines[place.kind === 'function' ? place.head : place.start]?.trim(),
  );
  const turns = [
    `${file.path} defines:\n${heads.join('\n')}\n\nIssue: ${clip(task, 600)}\n\nWhich function is the issue about?`,
  ];
  return choose(
    model,
    { system: 'You are an expert programmer.', turns, prefill: 'The issue is about the function' },
    [...new Set(options.map(({ name }) => name))],
  );
}
