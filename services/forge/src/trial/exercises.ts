import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { z } from 'zod';

const replacements = z.record(z.string(), z.string());

const solvedModules = z.array(
  z.object({
    name: z.string(),
    code: z.string(),
    test: z.string(),
    tasks: z.array(
      z.object({
        kind: z.enum(['fix', 'feature', 'rename']),
        request: z.string(),
        before: replacements,
        wrong: replacements.optional(),
        /** How long a file to put the module in. */
        lines: z.int().optional(),
      }),
    ),
  }),
);

/** A module as it should be, its test, and tasks that each lead to it from an earlier state. */
export type SolvedModule = z.infer<typeof solvedModules>[number];

export type Files = Readonly<Record<string, string>>;

/** An edit with a known right outcome. */
export interface Exercise {
  readonly request: string;
  readonly files: Files;
  /** A command that the Forge may run and read, as it would a source's check. */
  readonly check: string;
  /** Added and run only when the edit is over. */
  readonly hidden: { readonly files: Files; readonly command: string };
}

export async function readModules(file: URL): Promise<SolvedModule[]> {
  return solvedModules.parse(parse(await readFile(file, 'utf8')));
}

export function replaced(code: string, parts: Record<string, string>): string {
  return Object.entries(parts).reduce((text, [part, by]) => {
    if (!text.includes(part)) throw new Error(`the code does not hold ${JSON.stringify(part)}`);
    return text.split(part).join(by);
  }, code);
}
