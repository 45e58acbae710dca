import type { Refusal } from '@cadre/domain';
import type { Step, StepResult } from '@cadre/sandbox';
import type { Report } from '../../report.js';
import type { Answer } from '../local-model.js';
import { ScriptedModel } from '../scripted-model.test-support.js';
import { edit } from './edit.js';
import { wholeName } from './words.js';

export type Files = Record<string, string | undefined>;

export interface Given {
  start?: Files;
  passes?: (files: Files) => boolean;
  /** What a check prints. */
  output?: string;
  mayWrite?: (path: string) => boolean;
  feedback?: string[];
}

/** Runs an edit on files in memory. */
export async function editedIn(
  title: string,
  answers: (string | Answer | Refusal)[],
  { start, passes, output = '', mayWrite = () => true, feedback = [] }: Given = {},
): Promise<{ report: Report; files: Files; model: ScriptedModel; checks: number }> {
  const files: Files = { ...start };
  const paths = (): string[] => Object.keys(files).filter((path) => files[path] !== undefined);
  const model = new ScriptedModel(answers);
  let checks = 0;

  const run = ({ command }: Step): Promise<StepResult> => {
    const [first = '', last = ''] = command.slice(-2);
    const isMove = command[0] === 'mv';
    if (isMove) Object.assign(files, { [last]: files[first], [first]: undefined });
    const found = isMove ? [] : paths().filter((path) => wholeName(last).test(files[path] ?? ''));
    return Promise.resolve({ ending: 'exited', exitCode: 0, output: found.join('\n') });
  };
  const report = await edit(
    {
      model,
      job: {
        run,
        readFile: (path) => Promise.resolve(files[path]),
        writeFile: (path, content) => Promise.resolve(void (files[path] = content)),
      },
      workbench: {
        mayWrite,
        relevantFiles: () => Promise.resolve(paths()),
        check() {
          checks++;
          const passed = passes?.(files) ?? true;
          return Promise.resolve({ command: 'test', flaky: false, output, passed });
        },
      },
    },
    {
      kind: 'execute',
      issue: { id: 'A-1', title, body: '', writePaths: [] },
      ...{ comments: [], feedback, background: [], check: 'test' },
    },
  );
  return { report, files, model, checks };
}
