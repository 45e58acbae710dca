import { posix } from 'node:path';
import type { Workbench } from '../../runtime-port.js';
import { type CheckoutFiles, isInside } from './checkout-files.js';
import type { Failure } from './failure.js';
import { relevanceOf } from './regions.js';
import { TextFile } from './text-file.js';
import { isTest, pathsIn } from './words.js';

const MAX_GUESSES = 2;
const MAX_CANDIDATES = 8;

/**
 * The sets of files to try, likeliest first. Files that the task names are changed together; with
 * none named, each guess is one file.
 */
export async function chooseTargets(
  task: string,
  failure: Failure | undefined,
  files: CheckoutFiles,
  workbench: Pick<Workbench, 'mayWrite'>,
): Promise<TextFile[][]> {
  const tests = asksForTests(task);
  const allowed = (file: TextFile): boolean =>
    workbench.mayWrite(file.path) && (tests || !isTest(file.path));

  const named = await namedFiles(task, files);
  const chosen = named.filter(allowed);
  if (chosen.length > 0) return [distinct(chosen)];
  // The task is about a file that is not this issue's to change. Another would be the wrong one.
  if (named.some((file) => !isTest(file.path))) return [];

  const tested = await Promise.all(named.map((test) => files.testedBy(test)));
  const pointedTo = [...(failure?.suspects ?? []), ...tested.flat()];
  const matching = await files.matching(task, MAX_CANDIDATES);
  const score = (file: TextFile): number =>
    relevanceOf(file, { task, failure }) +
    (pointedTo.some(({ path }) => path === file.path) ? 2 : 0) +
    (tests && isTest(file.path) ? 4 : 0);

  return distinct([...pointedTo, ...matching])
    .filter((file) => allowed(file) && !isLockFile(file.path))
    .map((file) => ({ file, score: score(file) }))
    .sort((a, b) => b.score - a.score)
    .filter(({ score }, _, [best]) => score >= (best?.score ?? 0) / 2)
    .slice(0, MAX_GUESSES)
    .map(({ file }) => [file]);
}

/** "Fix the test" is not enough: it usually means the code, and a changed test proves nothing. */
export function asksForTests(task: string): boolean {
  const request =
    /(?<!(?:n't|not|never) )\b(?:add|write|create|update|change|edit|rewrite|extend)(?: (?:a|an|the|some|more|new|unit|one|another|missing))* (?:tests?|specs?)\b|\btests? (?:itself )?(?:is|are) (?:wrong|outdated)/i;
  return request.test(task) || pathsIn(task).some((path) => isTest(path) && isToCreate(task, path));
}

async function namedFiles(task: string, files: CheckoutFiles): Promise<TextFile[]> {
  const named: TextFile[] = [];
  const readme = /\breadme\b(?!\.\w)/i.test(task) ? ['README.md'] : [];
  for (const path of [...pathsIn(task), ...readme].slice(0, 20)) {
    if (isOnlyCited(task, path)) continue;
    const isNew = isToCreate(task, path) && isInside(path) && !(await files.exists(path));
    const file = isNew ? new TextFile(path, undefined) : await files.find(path);
    if (file) named.push(file);
  }
  return named;
}

function wordsBefore(task: string, path: string): string {
  const at = Math.max(0, task.indexOf(path));
  return task.slice(Math.max(0, at - 60), at).replace(/[`'"]?(\.\/)?$/, '');
}

function isOnlyCited(task: string, path: string): boolean {
  return /\b(like|see|as in|as|using|(use|import|call)\b.* from|(not|n't|never) (change|edit|touch)) $/i.test(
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
