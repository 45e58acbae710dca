import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { blankModel } from './blank-model.js';

export type Gpu = 'cuda' | 'metal' | 'vulkan';
export type Backend = Gpu | 'cpu';

/** A driver may have to compile llama.cpp's kernels first. */
const TIMEOUT_MS = 300_000;

// The library says `vulkan` even where the only device is Mesa's software one, which it leaves unused.
// With `debug`, llama.cpp writes its errors itself, so they are out before it aborts.
const PROBE = `
const [library, backend, modelPath] = process.argv.slice(1);
import(library).then(async ({ getLlama }) => {
  const gpu = backend !== 'cpu' && backend;
  const llama = await getLlama({ gpu, build: 'never', debug: true }).catch(() => undefined);
  const found = llama?.gpu === gpu && (!gpu || (await llama.getGpuDeviceNames()).length > 0);
  if (!found) throw new Error('no such device was found, or its libraries are missing');
  const model = await llama.loadModel({ modelPath, gpuLayers: 'max', ignoreMemorySafetyChecks: true });
  const context = await model.createContext({ contextSize: 256, threads: 1, ignoreMemorySafetyChecks: true });
  await context.getSequence().evaluate([0, 0]).next();
}).catch((error) => {
  console.error('\\nprobe error: ' + error.message);
  process.exit(1);
});`;

/**
 * Runs a model on a backend, and gives the problem, or undefined if there is none. It takes a
 * process of its own, because a GPU can be listed and still unable to run llama.cpp's kernels, and
 * llama.cpp then aborts.
 */
export async function probeBackend(
  backend: Backend,
  library = createRequire(import.meta.url).resolve('node-llama-cpp'),
): Promise<string | undefined> {
  const dir = await mkdtemp(join(tmpdir(), 'cadre-gpu-'));
  try {
    const model = join(dir, 'blank.gguf');
    await writeFile(model, blankModel());
    const ending = await execa(process.execPath, ['-e', PROBE, library, backend, model], {
      cwd: dir,
      env: { GGML_NO_BACKTRACE: '1' },
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
      reject: false,
    });
    return ending.failed ? problemOf(ending) : undefined;
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

function problemOf(ending: { stderr: string; timedOut: boolean; signal?: string }): string {
  if (ending.timedOut) return 'a small model did not finish on it';
  const said = /^(?:CUDA|probe) error: (.*?)\.?$/m.exec(ending.stderr)?.[1];
  if (said?.includes('unsupported toolchain'))
    return 'its driver is older than CUDA 13.1, which llama.cpp needs on this card';
  return said ?? `llama.cpp crashed on it (${ending.signal ?? 'no signal'})`;
}
