import { posix } from 'node:path';
import type { Workbench } from '../../runtime-port.js';
import { type CheckoutFiles, isInside } from './checkout-files.js';
import { type Clues, isAlsoMeant, rankPlaces, relevanceOf } from './places.js';
import { TextFile } from './text-file.js';
import { isTest, pathsIn } from './words.js';

const CLEAR_LEAD = 0.25;
const MAX_FILES = 4;
const NO_FILE = 'it found no file that it may change for this';
const MAX_CANDIDATES = 8;

export interface Targets {
  /** The sets of files to try, likeliest first. */
  readonly guesses: TextFile[][];
  /** Files that may hold what the change has to use. */
  readonly related: TextFile[];
}

/**
 * Files that the task names change together, and so do those of the functions that it lists. A text
 * says why there is no target.
 */
export async function chooseTargets(
  clues: Clues,
  files: CheckoutFiles,
  workbench: Pick<Workbench, 'mayWrite'>,
): Promise<Targets | string> {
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
  const chosen = distinct(named.filter(allowed));
  if (chosen.length > MAX_FILES) return `the issue names more than ${MAX_FILES} files`;
  if (chosen.length > 0) return { guesses: [chosen], related };
  // The task is about a file that is not this issue's to change. Another would be the wrong one.
  if (named.some((file) => !isTest(file.path))) return NO_FILE;

  const tested = await Promise.all(named.map((test) => files.testedBy(test)));
  const pointedTo = [...(failure?.suspects ?? []), ...tested.flat()];
  const aboutDocs = /\b(docs|documentation|manual|changelog)\b/i.test(task);
  const score = (file: TextFile): number =>
    relevanceOf(file, clues) +
    // The search knows how rare a word is in the whole repository.
    0.5 / (1 + matching.findIndex(({ path }) => path === file.path) || Infinity) +
    (pointedTo.some(({ path }) => path === file.path) ? 2 : 0) +
    ((tests && isTest(file.path)) || (aboutDocs && file.isProse) ? 4 : 0);
  const [best, ...others] = distinct([...pointedTo, ...matching])
    .filter((file) => allowed(file) && !isLockFile(file.path))
    .map((file) => ({ file, score: score(file), subject: rankPlaces(file, clues)[0]?.name ?? '' }))
    .sort((a, b) => b.score - a.score);
  if (!best) return NO_FILE;

  const listed = (one: string, other: string): boolean =>
    one !== other && one !== '' && other !== '' && isAlsoMeant(one, other, task);
  const together = others.filter(
    ({ subject }) => listed(subject, best.subject) || listed(best.subject, subject),
  );
  const [rival] = together.length > 0 ? [] : others;
  const likeliest = [best, ...together].map(({ file }) => file);
  if (rival && failure) return { guesses: [likeliest, [rival.file]], related };
  // Only a check that fails now could tell a right guess from a wrong one.
  if (rival && best.score - rival.score < CLEAR_LEAD)
    return `it cannot tell whether ${best.file.path} or ${rival.file.path} is meant`;
  return { guesses: [likeliest], related };
}

/** "Fix the test" is not enough: it usually means the code, and a changed test proves nothing. */
function asksForTests(task: string): boolean {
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
