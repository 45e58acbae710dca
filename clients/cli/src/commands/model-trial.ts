import { Refusal } from '@cadre/domain';
import {
  DirectModel,
  ProvingGround,
  readModules,
  type TrialResult,
  trialTasks,
  tryTask,
} from '@cadre/forge';
import { probeSandbox } from '@cadre/sandbox';
import type { Session } from '../session.js';
import { count, fields, paragraphs } from '../terminal/layout.js';
import { dim } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { modelsOf, pullModel } from './model.js';

// Relative to the bundle in dist/.
const TASKS = new URL('../assets/trial/javascript.yaml', import.meta.url);

interface Trial {
  model: string;
  backend: string;
  threads: number;
  tasks: number;
  editsSolved: number;
  wrongChangesApproved: number;
  rightChangesRefused: number;
  secondsPerEdit: number;
  tokensPerSecond: number;
}

const trialView: View<Trial> = {
  json: (trial) => trial,
  text: (trial) =>
    paragraphs(
      fields({
        Model: trial.model,
        Hardware: `${trial.backend}, ${count(trial.threads, 'thread')}`,
        'Edits solved': `${trial.editsSolved} of ${trial.tasks}`,
        'Wrong changes approved': `${trial.wrongChangesApproved} of ${trial.tasks}`,
        'Right changes refused': `${trial.rightChangesRefused} of ${trial.tasks}`,
        Speed: `${trial.secondsPerEdit.toFixed(1)} s an edit, ${Math.round(trial.tokensPerSecond)} tokens a second read or written`,
      }),
      trial.wrongChangesApproved > 0 && 'Its reviews let faults through: leave `verdicts` off.',
    ),
};

/** Has a model edit and review on this machine. It needs no server. */
export async function trialModel(session: Session, name: string | undefined): Promise<void> {
  const { terminal } = session;
  const problem = await probeSandbox();
  if (problem) throw new Refusal('unavailable', problem);
  const [configured = ''] =
    name === undefined && session.hasConfig ? modelsOf((await session.folder()).config) : [];
  const stored = await pullModel(terminal, name ?? configured);
  const tasks = trialTasks(await readModules(TASKS));

  await using model = await DirectModel.load(stored.path, session.env);
  await using ground = await ProvingGround.open();
  const results: TrialResult[] = [];
  for (const task of tasks) {
    const result = await tryTask(model, ground, task);
    const place = `${results.push(result)}/${tasks.length}`;
    terminal.note(dim, `${place} ${result.solved ? 'solved' : 'failed'}: ${task.request}`);
  }

  const sum = (figure: keyof TrialResult): number =>
    results.reduce((total, result) => total + Number(result[figure]), 0);
  const { hardware, work } = model;
  terminal.show(trialView, {
    model: stored.name,
    backend: hardware.backend,
    threads: hardware.threads,
    tasks: tasks.length,
    editsSolved: sum('solved'),
    wrongChangesApproved: sum('approvedWrong'),
    rightChangesRefused: sum('refusedRight'),
    secondsPerEdit: sum('editSeconds') / tasks.length,
    tokensPerSecond: (work.read + work.written) / work.seconds,
  });
}
