import type { z } from 'zod';
import type { CadreTool } from '../runtime-port.js';

/** Ties a tool's handler to the type of its input. */
export function tool<Input extends z.ZodObject>(
  name: string,
  description: string,
  input: Input,
  call: (input: z.infer<Input>) => Promise<string> | string,
): CadreTool {
  return { name, description, input, call: async (given) => call(given as z.infer<Input>) };
}
