import type { Job } from '@cadre/sandbox';
import { diffLines } from 'diff';
import type { Report } from '../../report.js';
import type { ExecuteTask, Workbench } from '../../runtime-port.js';
import { askedIn, mendsCheck } from '../issue-text.js';
import { clip, type LocalModel, prose } from '../local-model.js';
import { CheckoutFiles } from './checkout-files.js';
import { essenceOf, type Failure, readFailure } from './failure.js';
import { chooseRegion, type Clues } from './regions.js';
import { rewrite } from './rewrite.js';
import { chooseTargets } from './targets.js';
import type { TextFile } from './text-file.js';

const MAX_TRIES = 4;
const MAX_FILES = 4;
const GAVE_UP = 'The local model gave up';

interface Edit {
  readonly file: TextFile;
  readonly content: string;
}

export interface EditTools {
  readonly model: LocalModel;
  readonly job: Pick<Job, 'readFile' | 'writeFile'>;
  readonly workbench: Workbench;
}

/** Every try starts from the files as they were, and a run that fails leaves them so. */
export async function edit(
  { model, job, workbench }: EditTools,
  task: ExecuteTask,
): Promise<Report> {
  const files = new CheckoutFiles(job, workbench);
  const check = async (): Promise<Failure | undefined> => {
    const result = await workbench.check();
    return result && !result.passed ? readFailure(result.output, files) : undefined;
  };
  const asked = instructionsOf(task);
  let failure = mendsCheck(asked) ? await check() : undefined;

  const targets = await chooseTargets(asked, failure, files, workbench);
  if (targets.length === 0) return failed('it found no file that it may change for this');
  if (targets.some((target) => target.length > MAX_FILES))
    return failed(`the issue names more than ${MAX_FILES} files`);

  const tried = new Set<string>();
  let cause = '';
  for (let round = 0; round < MAX_TRIES; round++) {
    // The likeliest files get every try but the last.
    const target = targets.at(round === MAX_TRIES - 1 ? -1 : 0) ?? [];
    const variation = round + MAX_TRIES * task.feedback.length;
    const edits = await propose(model, target, { task: asked, failure }, variation);
    if (typeof edits === 'string') {
      cause ||= edits;
      continue;
    }
    const contents = JSON.stringify(edits.map(({ content }) => content));
    if (tried.has(contents)) continue;
    tried.add(contents);

    for (const { file, content } of edits) await job.writeFile(file.path, content);
    failure = await check();
    if (!failure) return { outcome: 'done', summary: await describe(model, asked, edits) };
    for (const { file } of edits) await job.writeFile(file.path, file.content);
    cause = `after its change to ${edits.map(({ file }) => file.path).join(', ')} the check failed:\n${failure.message}`;
  }
  return failed(cause);
}

function instructionsOf({ issue, comments, feedback }: ExecuteTask): string {
  // Its own last words would only send it back to the same file.
  const advice = feedback.filter((text) => !text.includes(GAVE_UP));
  const notes = [...comments.slice(-2).map(({ text }) => text), ...advice.slice(-1)];
  const brief = (note: string): string =>
    note.length > 600 ? `${clip(note, 200)}\n${essenceOf(note)}` : note;
  return [askedIn(issue), ...notes.map((note) => `Note: ${brief(note)}`)].join('\n');
}

/** The edits of one try, or why there are none. */
async function propose(
  model: LocalModel,
  target: TextFile[],
  clues: Clues,
  variation: number,
): Promise<Edit[] | string> {
  const manner = {
    restrained: variation % 2 === 0,
    temperature: variation < 2 ? 0 : 0.7,
    seed: variation,
  };
  const edits: Edit[] = [];
  for (const file of target) {
    const region = chooseRegion(file, clues);
    if (!region) return `it found no place in ${file.path} to change`;
    const result = await rewrite(model, file, region, clues, manner);
    if ('fault' in result) return result.fault;
    if (result.content !== file.content) edits.push({ file, content: result.content });
  }
  return edits.length > 0
    ? edits
    : `it changed nothing in ${target.map(({ path }) => path).join(', ')}`;
}

function describe(model: LocalModel, asked: string, edits: Edit[]): Promise<string> {
  const changes = edits.map(({ file, content }) => {
    const parts = diffLines(file.content ?? '', content).filter(
      (part) => part.added || part.removed,
    );
    const told = parts.map(
      ({ added, value }) => `${added ? 'Added' : 'Removed'}:\n${value.trim()}`,
    );
    return clip(`In ${file.path}\n${told.join('\n')}`, 1200);
  });
  return prose(model, {
    system: 'You describe changes to code.',
    turns: [
      `Task: ${clip(asked, 600)}\n\n${changes.join('\n\n')}\n\nSay in one short sentence what was changed.`,
    ],
    stop: ['\n'],
    maxTokens: 60,
  });
}

function failed(cause: string): Report {
  return { outcome: 'failed', summary: `${GAVE_UP}: ${cause}` };
}
