import { messageOf, Refusal } from '@cadre/domain';
import type { z } from 'zod';

/** Reads one of a model's small files, from a folder or a hub. Undefined when it has none. */
export type ReadModelFile = (name: string) => Promise<string | undefined>;

export function unconvertible(cause: string): Refusal {
  return new Refusal(
    'invalid',
    `cannot convert this model: ${cause}; name a GGUF build of it instead`,
  );
}

export function parseModelFile<T>(name: string, text: string | undefined, schema: z.ZodType<T>): T {
  if (text === undefined) throw unconvertible(`it has no ${name}`);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw unconvertible(`${name} is not JSON (${messageOf(error)})`);
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const [cause = ''] = parsed.error.issues.map(
    ({ path, message }) => `${path.join('.')} in ${name} is not supported (${message})`,
  );
  throw unconvertible(cause);
}
