import { posix } from 'node:path';
import type { Workbench } from '../../runtime-port.js';
import { type CheckoutFiles, isInside } from './checkout-files.js';
import { type Clues, isAlsoMeant, rankPlaces, relevanceOf } from './places.js';
import { TextFile } from './text-file.js';
import { isTest, pathsIn } from './words.js';

/** A file whose score is this far ahead has no rival worth a try. */
const CLEAR_LEAD = 1;
const MAX_CANDIDATES = 8;

export interface Targets {
  /** The sets of files to try, likeliest first. */
  readonly guesses: TextFile[][];
  /** Files that may hold what the change has to use. */
  readonly related: TextFile[];
}

/** Files that the task names change together, and so do those of the functions that it lists. */
export async function chooseTargets(
  clues: Clues,
  files: CheckoutFiles,
  workbench: Pick<Workbench, 'mayWrite'>,
): Promise<Targets> {
  const { task, failure } = clues;
  const tests = asksForTests(task);
  const allowed = (file: TextFile): boolean =>
    workbench.mayWrite(file.path) && (tests || !isTest(file.path));

  const mentioned = await namedFiles(task, files);
  const named = mentioned
    .filter(({ mention }) => !isOnlyCited(task, mention))
    .map(({ file }) => file);
  const matching = await files.matching(task, MAX_CANDIDATES);
  const related = distinct([...mentioned.map(({ file }) => file), ...matching]).filter(
    (file) => !file.isProse && !isTest(file.path),
  );
  const chosen = named.filter(allowed);
  if (chosen.length > 0) return { guesses: [distinct(chosen)], related };
  // The task is about a file that is not this issue's to change. Another would be the wrong one.
  if (named.some((file) => !isTest(file.path))) return { guesses: [], related };

  const tested = await Promise.all(named.map((test) => files.testedBy(test)));
  const pointedTo = [...(failure?.suspects ?? []), ...tested.flat()];
  const score = (file: TextFile): number =>
    relevanceOf(file, clues) +
    (pointedTo.some(({ path }) => path === file.path) ? 2 : 0) +
    (tests && isTest(file.path) ? 4 : 0);
  const ranked = distinct([...pointedTo, ...matching])
    .filter((file) => allowed(file) && !isLockFile(file.path))
    .map((file) => ({ file, score: score(file) }))
    .sort((a, b) => b.score - a.score);

  const [best] = ranked;
  if (!best) return { guesses: [], related };
  const others = ranked.slice(1).map(({ file }) => file);
  const subjectOf = (file: TextFile): string => rankPlaces(file, clues)[0]?.name ?? '';
  const subject = subjectOf(best.file);
  const together = others.filter((file) => {
    const name = subjectOf(file);
    return (
      name &&
      subject &&
      name !== subject &&
      (isAlsoMeant(name, subject, task) || isAlsoMeant(subject, name, task))
    );
  });
  const isClose =
    together.length === 0 && best.score - (ranked[1]?.score ?? -Infinity) < CLEAR_LEAD;
  return { guesses: [[best.file, ...together], ...(isClose ? [others.slice(0, 1)] : [])], related };
}

/** "Fix the test" is not enough: it usually means the code, and a changed test proves nothing. */
export function asksForTests(task: string): boolean {
  const request =
    /(?<!(?:n't|not|never) )\b(?:add|write|create|update|change|edit|rewrite|extend)(?: (?:a|an|the|some|more|new|unit|one|another|missing))* (?:tests?|specs?)\b|\btests? (?:itself )?(?:is|are) (?:wrong|outdated)/i;
  return request.test(task) || pathsIn(task).some((path) => isTest(path) && isToCreate(task, path));
}

async function namedFiles(
  task: string,
  files: CheckoutFiles,
): Promise<{ mention: string; file: TextFile }[]> {
  const named = [];
  const readme = /\breadme\b(?!\.\w)/i.test(task) ? ['README.md'] : [];
  for (const path of [...pathsIn(task), ...readme].slice(0, 20)) {
    const isNew = isToCreate(task, path) && isInside(path) && !(await files.exists(path));
    const file = isNew ? new TextFile(path, undefined) : await files.find(path);
    if (file) named.push({ mention: path, file });
  }
  return named;
}

function wordsBefore(task: string, path: string): string {
  const at = Math.max(0, task.indexOf(path));
  return task.slice(Math.max(0, at - 60), at).replace(/[`'"]?(\.\/)?$/, '');
}

function isOnlyCited(task: string, path: string): boolean {
  return /\b(like|see|as in|as|using|(called|used|imported|reported) (from|in|by)|(use|import|call)\b.* from|(not|n't|never) (change|edit|touch)) $/i.test(
    wordsBefore(task, path),
  );
}

function isToCreate(task: string, path: string): boolean {
  return /\b((create|add|write)( an?| the)?|new)( \w+)?( (file|module|script|page))?( (called|named|at))?[,:]? $/i.test(
    wordsBefore(task, path),
  );
}

function isLockFile(path: string): boolean {
  return /[.-]lock\b|^go\.sum$/.test(posix.basename(path));
}

function distinct(files: TextFile[]): TextFile[] {
  return [...new Map(files.map((file) => [file.path, file])).values()];
}
