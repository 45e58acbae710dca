import { Refusal } from '@cadre/domain';
import { z } from 'zod';

const count = z.coerce.number().int().positive().optional();

const variables = z.object({
  CADRE_FORGE_GPU: z.enum(['auto', 'off', 'cuda', 'metal', 'vulkan']).default('auto'),
  CADRE_FORGE_THREADS: count,
  CADRE_FORGE_CONTEXT: count,
});

export interface EngineSettings {
  readonly gpu: z.infer<typeof variables>['CADRE_FORGE_GPU'];
  readonly threads?: number | undefined;
  readonly contextTokens?: number | undefined;
}

export function engineSettings(env: NodeJS.ProcessEnv): EngineSettings {
  const set = Object.entries(env).filter(([, value]) => value !== '');
  const parsed = variables.safeParse(Object.fromEntries(set));
  if (!parsed.success) {
    const causes = parsed.error.issues.map(({ path, message }) => `${path.join()}: ${message}`);
    throw new Refusal('invalid', causes.join('; '));
  }
  const { CADRE_FORGE_GPU, CADRE_FORGE_THREADS, CADRE_FORGE_CONTEXT } = parsed.data;
  return { gpu: CADRE_FORGE_GPU, threads: CADRE_FORGE_THREADS, contextTokens: CADRE_FORGE_CONTEXT };
}
