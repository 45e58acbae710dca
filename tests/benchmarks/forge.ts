import { cpus } from 'node:os';
import { DirectModel, ModelStore, ProvingGround } from '@cadre/forge';
import { compareEdits, requireSound } from './forge/edits.js';
import { compareDrafting, compareEngines } from './forge/engine.js';
import { MOUNTS } from './forge/languages.js';
import { Peer } from './forge/peer.js';
import { PlainEngine } from './forge/plain-engine.js';
import { editTasks } from './forge/tasks.js';

// As deep as the bundle.
const TASKS = new URL('../../tests/benchmarks/forge/', import.meta.url);

/**
 * LLAMA_SERVER is the path of a native llama-server. Without it the plain prompt runs on the Forge's
 * own build of llama.cpp. FORGE_MODEL names another model. FORGE_ONLY=drafting compares nothing but
 * that build with drafts and without.
 */
export async function run() {
  const { LLAMA_SERVER: program, FORGE_MODEL = 'hf:HuggingFaceTB/SmolLM2-1.7B-Instruct' } =
    process.env;
  const tasks = await editTasks(TASKS);
  const { path } = await new ModelStore().pull(FORGE_MODEL, { onProgress() {} });
  await using forge = await DirectModel.load(path, process.env);
  const { backend, devices, threads } = forge.hardware;
  const hardware = [backend, ...devices, `${threads} threads of ${cpus()[0]?.model}`];
  console.log(`${FORGE_MODEL} on ${hardware.join(', ')}`);

  if (process.env.FORGE_ONLY === 'drafting') {
    await using plain = await PlainEngine.load(path, forge.hardware);
    return await compareDrafting(forge, plain, tasks);
  }
  await using ground = await ProvingGround.open(MOUNTS);
  await requireSound(ground, tasks);
  const setting = program ? { program, model: path, threads } : undefined;
  await using plain = setting
    ? await Peer.start(setting, await compareEngines(forge, setting, tasks))
    : await PlainEngine.load(path, forge.hardware);
  await compareEdits({ forge, plain }, ground, tasks);
}
