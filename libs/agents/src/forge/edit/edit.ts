import { clip } from '@cadre/domain';
import type { Job } from '@cadre/sandbox';
import type { Report } from '../../report.js';
import type { ExecuteTask, Workbench } from '../../runtime-port.js';
import { doChore } from '../chores/do-chore.js';
import { readChores } from '../chores/read-chores.js';
import { askedIn, mendsCheck } from '../issue-text.js';
import type { LocalModel } from '../local-model.js';
import { Changes, describeEdit } from './changes.js';
import { CheckoutFiles } from './checkout-files.js';
import { essenceOf, type Failure, readFailure } from './failure.js';
import { guessesFor } from './guesses.js';
import { propose } from './propose.js';
import { chooseTargets } from './targets.js';

/** A whole file gets half as many: it takes long, and later tries at one seldom help. */
const MAX_TRIES = 4;
const GAVE_UP = 'The local model gave up';

export interface EditTools {
  readonly model: LocalModel;
  readonly job: Pick<Job, 'readFile' | 'writeFile' | 'run'>;
  readonly workbench: Workbench;
}

type Result = { readonly done: string[] } | { readonly fault: string };

/** A run that fails leaves the files as they were. */
export async function edit(tools: EditTools, task: ExecuteTask): Promise<Report> {
  const editor = new Editor(tools, task);
  const result = await editor.edit();
  if ('done' in result) return { outcome: 'done', summary: result.done.join(' ') };
  await editor.changes.undo();
  return { outcome: 'failed', summary: `${GAVE_UP}: ${result.fault}` };
}

class Editor {
  readonly changes: Changes;
  private readonly files: CheckoutFiles;

  constructor(
    private readonly tools: EditTools,
    private readonly task: ExecuteTask,
  ) {
    this.changes = new Changes(tools.job);
    this.files = new CheckoutFiles(tools.job, tools.workbench);
  }

  /** Renames, moves and deletions are done by code. The model gets what is left. */
  async edit(): Promise<Result> {
    const { files, changes, task } = this;
    const asked = askedIn(task.issue);
    const { chores, rest } = readChores(asked);
    const notes = notesOn(task);
    const mayWrite = (path: string): boolean => this.tools.workbench.mayWrite(path);
    const done: string[] = [];
    for (const chore of chores) {
      const result = await doChore(chore, { files, changes, mayWrite });
      if (result !== 'absent' && 'fault' in result) return result;
      if (result !== 'absent') done.push(result.done);
      // Only in a round of fixes is it no surprise that the chore is done.
      else if (notes.length === 0)
        return { fault: `it found nothing to ${chore.kind.split(' ')[0] ?? ''}` };
    }
    if (rest === '' && done.length > 0) {
      const failure = await this.check();
      return failure
        ? { fault: `${done.join(' ')} Then the check failed:\n${failure.message}` }
        : { done };
    }
    // What is said of "it" is about the new name.
    const subjects = (/^$|\bits?\b/i.test(rest) ? chores : []).flatMap((chore) =>
      chore.kind === 'rename' ? [`In \`${chore.to}\`:`] : [],
    );
    const result = await this.write([...subjects, rest, ...notes].filter(Boolean).join('\n'));
    return 'done' in result ? { done: [...done, ...result.done] } : result;
  }

  /** Every try starts from the same files. */
  private async write(asked: string): Promise<Result> {
    const { model, workbench } = this.tools;
    let failure = mendsCheck(asked) ? await this.check() : undefined;
    const clues = { task: asked, failure };
    const targets = await chooseTargets(clues, this.files, workbench);
    if (typeof targets === 'string') return { fault: targets };
    const [likeliest, other = likeliest] = await guessesFor(model, targets.guesses, clues);
    if (!likeliest || !other) return { fault: 'it found no place to change' };

    const isWhole = likeliest.some(({ regions }) => regions[0]?.kind === 'file');
    const tries = isWhole ? MAX_TRIES / 2 : MAX_TRIES;
    const tried = new Set<string>();
    let fault = '';
    for (let round = 0; round < tries; round++) {
      const edits = await propose(model, round < tries - 1 ? likeliest : other, {
        task: asked,
        failure,
        related: targets.related,
        elsewhere: this.task.background.map(({ diff }) => diff),
        variation: round + MAX_TRIES * this.task.feedback.length,
      });
      if (typeof edits === 'string') {
        fault ||= edits;
        continue;
      }
      const contents = JSON.stringify(edits.map(({ content }) => content));
      if (tried.has(contents)) continue;
      tried.add(contents);

      for (const { file, content } of edits) await this.changes.write(file.path, content);
      failure = await this.check();
      if (!failure) return { done: edits.map(({ file, content }) => describeEdit(file, content)) };
      for (const { file } of edits) await this.changes.write(file.path, file.content);
      const attempt = edits.map(({ file, content }) => describeEdit(file, content)).join(' ');
      fault = `the check failed after each try. The last: ${attempt}\n${failure.message}`;
    }
    return { fault };
  }

  private async check(): Promise<Failure | undefined> {
    const result = await this.tools.workbench.check();
    return result && !result.passed ? readFailure(result.output, this.files) : undefined;
  }
}

function notesOn({ comments, feedback }: ExecuteTask): string[] {
  // Its own last words would only send it back to the same file.
  const advice = feedback.filter((text) => !text.includes(GAVE_UP));
  return [...comments.slice(-2).map(({ text }) => text), ...advice.slice(-1)].map(
    (note) => `Note: ${note.length > 600 ? `${clip(note, 200)}\n${essenceOf(note)}` : note}`,
  );
}
