import { Refusal } from '@cadre/domain';
import type { Backend, Gpu } from './backend-probe.js';
import type { EngineSettings } from './engine-settings.js';

export interface Machine {
  /** The kinds of GPU whose libraries are installed, best first. */
  installed(): Promise<Gpu[]>;
  probe(gpu: Gpu): Promise<string | undefined>;
}

/** A GPU is chosen only once it has run a model. */
export async function chooseBackend(
  wanted: EngineSettings['gpu'],
  machine: Machine,
  warn: (message: string) => void,
): Promise<Backend> {
  if (wanted === 'off') return 'cpu';
  for (const gpu of wanted === 'auto' ? await machine.installed() : [wanted]) {
    const problem = await machine.probe(gpu);
    if (problem === undefined) return gpu;
    if (wanted !== 'auto') {
      throw new Refusal(
        'invalid',
        `CADRE_FORGE_GPU asks for ${gpu}, which is not usable here (${problem}): install or update its driver and libraries, or unset the variable`,
      );
    }
    warn(`the Forge does without ${gpu}: ${problem}`);
  }
  return 'cpu';
}
