import { type LocalModel, review } from '@cadre/agents';
import { createPatch } from 'diff';
import { type Exercise, replaced, type SolvedModule } from './exercises.js';
import type { ProvingGround } from './proving-ground.js';

export interface TrialTask extends Exercise {
  readonly path: string;
  /** The file after a change that does what was asked, and after one that does not. */
  readonly right: string;
  readonly wrong: string;
}

export interface TrialResult {
  readonly solved: boolean;
  readonly editSeconds: number;
  readonly approvedWrong: boolean;
  readonly refusedRight: boolean;
}

/** The tasks are in JavaScript, since Node is the one toolchain that every machine with Cadre has. */
export function trialTasks(modules: SolvedModule[]): TrialTask[] {
  const all = Object.fromEntries(modules.map(({ name, code }) => [`src/${name}.js`, code]));
  return modules.flatMap(({ name, code, test, tasks }) => {
    const path = `src/${name}.js`;
    const imports = `import { deepStrictEqual as same, throws } from 'node:assert';\nimport * as m from './${path}';\n`;
    return tasks.map(({ request, before, wrong = before }) => ({
      request,
      path,
      files: { ...all, 'package.json': '{ "type": "module" }\n', [path]: replaced(code, before) },
      check: `node --check ${path}`,
      hidden: { files: { 'hidden.js': imports + test }, command: 'node hidden.js' },
      right: code,
      wrong: replaced(code, wrong),
    }));
  });
}

/** The model does the task, and then reviews a right and a wrong change for it. */
export async function tryTask(
  model: LocalModel,
  ground: ProvingGround,
  task: TrialTask,
): Promise<TrialResult> {
  const { solved, seconds } = await ground.attempt(model, task);
  return {
    solved,
    editSeconds: seconds,
    approvedWrong: await approves(model, task, task.wrong),
    refusedRight: !(await approves(model, task, task.right)),
  };
}

async function approves(model: LocalModel, task: TrialTask, after: string): Promise<boolean> {
  const patch = createPatch(task.path, task.files[task.path] ?? '', after, '', '', { context: 3 });
  const { verdict } = await review(model, {
    kind: 'review',
    purpose: 'review',
    issue: { id: '', title: task.request, body: '', writePaths: [] },
    diff: patch.slice(patch.indexOf('--- ')),
    ...{ comments: [], feedback: [], author: '', summary: '' },
  });
  return verdict === 'approve';
}
