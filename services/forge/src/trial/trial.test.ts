import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { LocalModel } from '@cadre/agents';
import { afterAll, expect, test } from 'vitest';
import { readModules } from './exercises.js';
import { ProvingGround } from './proving-ground.js';
import { trialTasks, tryTask } from './trial.js';

const modules = await readModules(
  new URL('../../../../assets/trial/javascript.yaml', import.meta.url),
);
const tasks = trialTasks(modules);
const ground = await ProvingGround.open();
afterAll(() => ground[Symbol.asyncDispose]());

const findProduct = tasks.find(({ request }) => request.startsWith('findProduct'))!;
const model = (body: string, verdict: string): LocalModel => ({
  ask: async ({ grammar, prefill }) => ({
    text: grammar ? verdict : prefill ? `(products, code) {\n  ${body}\n}` : 'Because.',
    truncated: false,
  }),
});

test('every hidden test tells the right change from a wrong one and from none', async () => {
  for (const task of tasks) {
    const states = [{}, { [task.path]: task.wrong }, { [task.path]: task.right }];
    const results = await Promise.all(states.map((files) => ground.passes(task, files)));
    expect(results, task.request).toEqual([false, false, true]);
  }
});

test('a trial counts what was solved and what was misjudged', async () => {
  const right = 'return products.find((each) => each.code === code) ?? null;';
  expect(await tryTask(model(right, 'Yes'), ground, findProduct)).toMatchObject({
    solved: true,
    approvedWrong: true,
    refusedRight: false,
  });
  expect(await tryTask(model('return null;', 'No'), ground, findProduct)).toMatchObject({
    solved: false,
    approvedWrong: false,
    refusedRight: true,
  });
});

test("a model's code runs, but cannot write outside its sandbox", async () => {
  const outside = join(tmpdir(), `cadre-escape-${process.pid}`);
  const body = `try { process.getBuiltinModule('fs').writeFileSync('${outside}', ''); } catch {}
  return products.find((each) => each.code === code) ?? null;`;
  expect((await ground.attempt(model(body, ''), findProduct)).solved).toBe(true);
  expect(existsSync(outside)).toBe(false);
});

test('chores search and move files in a real checkout', async () => {
  const { solved, report } = await ground.attempt(model('', ''), {
    request: 'Move lib/db.js to store/rows.js. Rename getRow to loadRow.',
    files: {
      'lib/db.js': 'function getRow() {}\nmodule.exports = { getRow };\n',
      'café menu.js': "require('./lib/db.js').getRow();\n",
    },
    check: "node 'café menu.js'",
    hidden: { files: {}, command: 'test ! -e lib/db.js && grep loadRow store/rows.js' },
  });
  expect([solved, report.summary]).toEqual([true, expect.stringContaining('café menu.js')]);
});
