import type { LocalModel } from '@cadre/agents';
import type { ProvingGround } from '@cadre/forge';
import { askPlainly } from './plain-prompt.js';
import type { EditTask } from './tasks.js';

interface Row {
  readonly task: EditTask;
  readonly forge: { solved: boolean; seconds: number; gaveUp: boolean };
  readonly plain: { solved: boolean; seconds: number; fits: boolean };
}

const GROUPS: Record<string, (row: Row) => boolean> = {
  all: () => true,
  'under 100 lines': ({ task }) => task.lines < 100,
  '100 to 300 lines': ({ task }) => task.lines >= 100 && task.lines <= 300,
  'over 300 lines': ({ task }) => task.lines > 300,
  'fit a plain prompt': ({ plain }) => plain.fits,
  'fit, and no rename': ({ plain, task }) => plain.fits && task.kind !== 'rename',
  ...Object.fromEntries(
    ['typescript', 'python', 'go', 'fix', 'feature', 'rename'].map((name) => [
      name,
      ({ task }: Row) => task.language === name || task.kind === name,
    ]),
  ),
};

/** A task counts only if its hidden test fails at the start and passes with the known solution. */
export async function requireSound(ground: ProvingGround, tasks: EditTask[]) {
  for (const task of tasks) {
    if (await ground.passes(task, {})) throw new Error(`${task.id} passes with no change`);
    if (!(await ground.passes(task, { [task.path]: task.solution })))
      throw new Error(`${task.id} fails with its solution: are go and python3 installed?`);
  }
}

export async function compareEdits(
  models: { forge: LocalModel; plain: LocalModel },
  ground: ProvingGround,
  tasks: EditTask[],
) {
  const rows: Row[] = [];
  for (const task of tasks) {
    const outcome = await ground.attempt(models.forge, task);
    const forge = { ...outcome, gaveUp: outcome.report.outcome !== 'done' };
    const { text, seconds } = await askPlainly(models.plain, task);
    const fits = text !== undefined;
    const plain = {
      seconds,
      fits,
      solved: fits && (await ground.passes(task, { [task.path]: text })),
    };
    rows.push({ task, forge, plain });
    console.log(
      `${task.id} (${task.kind}, ${task.lines} lines): Forge ${told(forge)}, plain ${told(plain)}`,
    );
    if (!forge.solved) console.log(`  ${outcome.report.summary}\n${changedLines(outcome.diff)}`);
  }

  const table = Object.entries(GROUPS).map(([name, holds]) => {
    const group = rows.filter(holds);
    const count = (is: (row: Row) => boolean) => group.filter(is).length;
    const mean = (side: 'forge' | 'plain', of: Row[]) =>
      Number((of.reduce((sum, row) => sum + row[side].seconds, 0) / of.length).toFixed(1));
    const figures = {
      tasks: group.length,
      'Forge solved': count(({ forge }) => forge.solved),
      'gave up': count(({ forge }) => forge.gaveUp),
      'Forge s': mean('forge', group),
      'plain solved': count(({ plain }) => plain.solved),
      'plain s': mean(
        'plain',
        group.filter(({ plain }) => plain.fits),
      ),
    };
    return [name, figures];
  });
  console.table(Object.fromEntries(table));
}

function told({ solved, seconds }: { solved: boolean; seconds: number }) {
  return `${solved ? 'solved' : 'FAILED'} in ${seconds.toFixed(1)} s`;
}

function changedLines(diff: string) {
  return (diff.match(/^[+-](?![+-]{2} ).*/gm) ?? []).map((line) => `  ${line}`).join('\n');
}
