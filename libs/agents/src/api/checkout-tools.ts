import { posix } from 'node:path';
import type { ApiRuntime, Plain } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import { failureOf, shell, type Step } from '@cadre/sandbox';
import { z } from 'zod';
import type { CadreTool, RunContext } from '../runtime-port.js';

const LINES_AT_ONCE = 400;
const COMMAND_CHARACTERS = 30_000;
const COMMAND_SECONDS = 300;

// The model's words travel in variables: the sandbox shows a step the files that its arguments name.
const SEARCH = `git --no-pager grep --untracked --no-color -InE -e "$CADRE_PATTERN" -- "$CADRE_PATH" 2>&1 | cut -c1-300 | head -n 200`;

const path = z.string().describe('Relative to the checkout.');

/** The tools that act on the checkout, all inside the job's sandbox. */
export function checkoutTools(
  { job, workbench }: Pick<RunContext, 'job' | 'workbench'>,
  { network, mounts }: Plain<ApiRuntime>,
  deadline: number,
): CadreTool[] {
  const run = async (command: string, seconds: number, step: Partial<Step>): Promise<string> => {
    const timeoutMs = Math.min(seconds * 1_000, deadline - Date.now());
    const result = await job.run({ command: shell(command), timeoutMs, ...step });
    return failureOf(result, result.output.length) ?? result.output;
  };
  const contentOf = async (file: string): Promise<string> => {
    const content = await job.readFile(file);
    if (content !== undefined) return content;
    throw new Refusal('not_found', `${file} is not a file inside the checkout`);
  };

  return [
    tool({
      name: 'read',
      description: `Reads a text file, ${LINES_AT_ONCE} lines at a time.`,
      input: z.object({
        path,
        line: z.int().min(1).optional().describe('The first line to show.'),
      }),
      async call({ path: file, line = 1 }) {
        const content = await contentOf(file);
        if (content.includes('\0')) throw new Refusal('invalid', `${file} is not text`);
        const lines = content.split('\n');
        const end = line - 1 + LINES_AT_ONCE;
        const more =
          end < lines.length ? `\n[${lines.length} lines in all; go on at line ${end + 1}]` : '';
        return lines.slice(line - 1, end).join('\n') + more;
      },
    }),
    tool({
      name: 'search',
      description: 'Finds up to 200 lines that match, in all files that git does not ignore.',
      input: z.object({
        pattern: z.string().max(COMMAND_CHARACTERS).describe('An extended regular expression.'),
        path: z
          .string()
          .max(COMMAND_CHARACTERS)
          .optional()
          .describe('A folder, file or glob to search in.'),
      }),
      async call(input) {
        const variables = {
          CADRE_PATTERN: input.pattern,
          CADRE_PATH: input.path?.trim() ? input.path : '.',
        };
        return (await run(SEARCH, COMMAND_SECONDS, { variables })) || 'No line matches.';
      },
    }),
    tool({
      name: 'edit',
      description:
        'Replaces `old`, which must occur exactly once in the file, with `new`. Without `old`, writes the whole file.',
      input: z.object({ path, old: z.string().optional(), new: z.string() }),
      async call({ path: file, old, new: text }) {
        if (workbench?.mayWrite(posix.normalize(file)) === false)
          throw new Refusal('forbidden', `${file} is outside the issue's write paths`);
        await job.writeFile(
          file,
          old === undefined ? text : replaced(await contentOf(file), old, text),
        );
        return `${file} is saved.`;
      },
    }),
    tool({
      name: 'run',
      description:
        'Runs a shell command in the checkout, and gives its output. Whatever it starts ends with it.',
      input: z.object({
        command: z.string().max(COMMAND_CHARACTERS),
        seconds: z
          .number()
          .min(1)
          .optional()
          .describe(`Its time limit. Default: ${COMMAND_SECONDS}.`),
      }),
      call: ({ command, seconds = COMMAND_SECONDS }) => run(command, seconds, { network, mounts }),
    }),
  ];
}

function tool<Input extends z.ZodObject>(definition: CadreTool<Input>): CadreTool {
  return definition;
}

function replaced(content: string, old: string, text: string): string {
  if (content.includes('\uFFFD'))
    throw new Refusal('invalid', 'the file is not UTF-8; change it with a command');
  // Models write LF, whatever the file has.
  const fitted = (part: string): string =>
    /^[^\n]*\r\n/.test(content) ? part.replace(/\r?\n/g, '\r\n') : part;
  const parts = content.split(content.includes(old) ? old : fitted(old));
  if (old !== '' && parts.length === 2) return parts.join(fitted(text));
  throw new Refusal(
    'invalid',
    parts.length > 1
      ? '`old` must occur once; add the lines around it'
      : '`old` is not in the file; read it again',
  );
}
