import { cpus } from 'node:os';
import { DirectModel, ModelStore, ProvingGround } from '@cadre/forge';
import { compareEdits, requireSound } from './forge/edits.js';
import { compareEngines } from './forge/engine.js';
import { MOUNTS } from './forge/languages.js';
import { Peer, PLAIN_CONTEXT } from './forge/peer.js';
import { editTasks } from './forge/tasks.js';

// As deep as the bundle.
const TASKS = new URL('../../tests/benchmarks/forge/', import.meta.url);

/**
 * LLAMA_SERVER is the path of a native llama-server. Without it the plain prompt runs on the Forge's
 * own engine, which compares pass rates only. FORGE_MODEL names another model.
 */
export async function run() {
  const { LLAMA_SERVER: program, FORGE_MODEL = 'hf:HuggingFaceTB/SmolLM2-1.7B-Instruct' } =
    process.env;
  const tasks = await editTasks(TASKS);
  await using ground = await ProvingGround.open(MOUNTS);
  await requireSound(ground, tasks);

  const { path } = await new ModelStore().pull(FORGE_MODEL, { onProgress() {} });
  await using forge = await DirectModel.load(path, process.env);
  const { backend, threads } = forge.hardware;
  console.log(`${FORGE_MODEL} on ${backend}, ${threads} threads of ${cpus()[0]?.model}`);

  const setting = program ? { program, model: path, threads } : undefined;
  await using plain = setting
    ? await Peer.start(setting, await compareEngines(forge, setting, tasks))
    : await DirectModel.load(path, { ...process.env, CADRE_FORGE_CONTEXT: `${PLAIN_CONTEXT}` });
  await compareEdits({ forge, plain }, ground, tasks);
}
