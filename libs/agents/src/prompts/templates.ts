import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, parse } from 'node:path';
import { bareName, clip, oneLine } from '@cadre/domain';
import Handlebars from 'handlebars';
import { REPORT_MARK } from '../report.js';

type Templates = Readonly<Record<string, Handlebars.TemplateDelegate>>;

const LINE_CHARACTERS = 1_000;
const MARK_AT_LINE_START = new RegExp(`^(?=${REPORT_MARK})`, 'gm');

let templates: Templates | undefined;

/** Fills in a file of assets/prompts. No quoted text gets more than `longest` characters. */
export function render(
  name: string,
  view: { readonly kind?: string } & Record<string, unknown>,
  longest = Infinity,
): string {
  templates ??= readTemplates();
  // Quoted texts join the prompt last, so that tidying the template's blank lines leaves theirs alone.
  const quoted: string[] = [];
  const quote = (text: string): string => (text === '' ? '' : `\0${quoted.push(text) - 1}\0`);
  const helpers = {
    prose: (text: string) => quote(shortened(text, longest)),
    fenced: (text: string) => quote(fenced(shortened(text, longest))),
    line: (text: string) => clip(oneLine(text), LINE_CHARACTERS),
    who: (actor: string) => oneLine(bareName(actor)),
    list: (items: string[]) => clip(oneLine(items.join(', ')), longest) || 'none',
    is: (value: unknown, wanted: unknown) => value === wanted,
    kind: (suffix: unknown) => `${view.kind ?? ''}${typeof suffix === 'string' ? suffix : ''}`,
  };
  const template = templates[name];
  if (!template) throw new Error(`there is no prompt template ${name}`);
  const text = template({ ...view, mark: REPORT_MARK }, { helpers, partials: templates })
    .replace(/\n{3,}/g, '\n\n')
    .replace(/\0(\d+)\0/g, (_, index: string) => quoted[Number(index)] ?? '');
  return `${withoutReportLines(text.trim())}\n`;
}

/** An agent that echoes its prompt has not reported. */
function withoutReportLines(text: string): string {
  return text.replace(MARK_AT_LINE_START, '> ');
}

/** The start of a long text and its end, where criteria and failures tend to stand. */
export function shortened(text: string, max: number): string {
  if (text.length <= max) return text;
  const mark = `\n[about ${text.length - max} characters are left out here] `;
  const half = Math.max(1, Math.floor((max - mark.length) / 2));
  // Half of a surrogate pair is not valid in the JSON that providers take.
  return Buffer.from(text.slice(0, half) + mark + text.slice(-half)).toString();
}

/** Text in a fence that nothing inside it can close. */
function fenced(text: string): string {
  const shown = text.trimEnd();
  const longest = (shown.match(/`{3,}/g) ?? []).reduce(
    (most, run) => Math.max(most, run.length),
    2,
  );
  const fence = '`'.repeat(longest + 1);
  return shown && `${fence}\n${shown}\n${fence}`;
}

function readTemplates(): Templates {
  const dir = dirname(createRequire(import.meta.url).resolve('#prompts/prompt.md'));
  return Object.fromEntries(
    readdirSync(dir).map((file) => [
      parse(file).name,
      Handlebars.compile(readFileSync(join(dir, file), 'utf8'), { noEscape: true }),
    ]),
  );
}
