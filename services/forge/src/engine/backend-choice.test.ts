import { expect, test } from 'vitest';
import { chooseBackend } from './backend-choice.js';
import type { Gpu } from './backend-probe.js';
import type { EngineSettings } from './engine-settings.js';

/** Each installed kind of GPU, with its problem. */
async function choose(wanted: EngineSettings['gpu'], gpus: Partial<Record<Gpu, string | null>>) {
  const warnings: string[] = [];
  const machine = {
    installed: async () => Object.keys(gpus) as Gpu[],
    probe: async (gpu: Gpu) => (gpu in gpus ? (gpus[gpu] ?? undefined) : 'missing'),
  };
  return [await chooseBackend(wanted, machine, (line) => warnings.push(line)), ...warnings];
}

test('by default the first GPU that runs a model is chosen, and each one passed over is told', async () => {
  expect(await choose('auto', {})).toEqual(['cpu']);
  expect(await choose('auto', { cuda: null, vulkan: null })).toEqual(['cuda']);
  expect(await choose('auto', { cuda: 'old driver', vulkan: null })).toEqual([
    'vulkan',
    'the Forge does without cuda: old driver',
  ]);
  expect(await choose('auto', { vulkan: 'no device' })).toEqual([
    'cpu',
    'the Forge does without vulkan: no device',
  ]);
});

test('a backend that is named is never replaced by another', async () => {
  const gpus = { cuda: 'old driver', vulkan: null };
  expect(await choose('off', gpus)).toEqual(['cpu']);
  expect(await choose('vulkan', gpus)).toEqual(['vulkan']);
  await expect(choose('cuda', gpus)).rejects.toThrow(/asks for cuda.*old driver/);
  await expect(choose('metal', gpus)).rejects.toThrow(/asks for metal.*missing/);
});
