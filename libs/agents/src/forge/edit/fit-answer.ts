import { posix } from 'node:path';
import { type Definition, findDefinitions } from './definitions.js';
import { exportsListedIn } from './exports.js';
import type { Region } from './regions.js';
import { bareCode, commentMark } from './syntax.js';
import { dedent, type TextFile } from './text-file.js';
import { isAboutComments, withoutUnasked } from './unasked.js';
import { identifiersIn } from './words.js';

/** The lines for a region, without its margin, or what is wrong with the answer. */
type Fitted = string[] | string;

const ELISION =
  /^\s*(\/\/|#|\/\*)\s*(\.\.\.|…|(the )?rest of|(existing|other|remaining) (code|functions|methods))/i;

/** Takes from an answer what belongs in the region. Models add labels and demonstrations, and drop code. */
export function fitAnswer(all: string[], file: TextFile, region: Region, task: string): Fitted {
  const before = dedent(file.lines.slice(region.start, region.end));
  const known = new Set(before.map((line) => line.trim()));
  const isLabel = (line: string): boolean =>
    !known.has(line.trim()) &&
    [file.path, posix.basename(file.path)].includes(line.replace(/^(\/\/|#) (File: )?/, ''));

  const first = all.findIndex((line) => line.trim() && !isLabel(line));
  if (first < 0) return 'was empty';
  if (all.some((line) => ELISION.test(line) && !known.has(line.trim()))) return 'left code out';
  const isNew = region.kind === 'new file' || region.kind === 'new function';
  const lines =
    file.isProse || isNew
      ? all.slice(first)
      : withoutUnasked(before, all.slice(first), task, commentMark(file));
  const fitted =
    region.kind === 'function' || region.kind === 'new function'
      ? fitFunction(lines, file, region, task)
      : fitText(lines, before, task);
  if (typeof fitted === 'string' || file.isProse) return fitted;
  return openBrackets(bareCode(file, fitted)) === openBrackets(bareCode(file, before))
    ? fitted
    : 'has unbalanced brackets';
}

function openBrackets(code: string): number {
  return code.replace(/[^([{]/g, '').length - code.replace(/[^)\]}]/g, '').length;
}

function fitFunction(
  lines: string[],
  file: TextFile,
  region: Region & { kind: 'function' | 'new function' },
  task: string,
): Fitted {
  const written = findDefinitions(lines);
  const own = written.find(({ name }) => name === region.name) ?? renamed(written, file, task);
  if (!own) return `has no ${region.name}`;
  if (own.name !== region.name && identifiersIn(file.replace(region, [])).has(region.name)) {
    return `would leave other uses of ${region.name}`;
  }
  if (region.kind === 'new function') {
    const isPythonTop = file.extension === 'py' && region.example.owner === '';
    return [...(isPythonTop ? ['', ''] : ['']), ...lines.slice(own.start, own.end)];
  }
  if (isAboutComments(task) && own.start < own.head) {
    return lines.slice(own.start, own.end);
  }

  const preamble = dedent(file.lines.slice(region.start, region.head));
  const exported = /^export (default )?/.exec(file.lines[region.head] ?? '')?.[0] ?? '';
  const [head = '', ...body] = lines.slice(own.head, own.end);
  return [
    ...preamble,
    head.startsWith('export ') || /\bexport/i.test(task) ? head : exported + head,
    ...body,
  ];
}

function fitText(answer: string[], before: string[], task: string): Fitted {
  const filled = (lines: string[]): string[] => lines.filter((line) => line.trim());
  const lines = withoutRepeat(answer, filled(before));

  const mayGo = /\b(remov|delet|drop|renam|replac|inlin)/i.test(task)
    ? identifiersIn(task)
    : new Set();
  const kept = new Set(findDefinitions(lines).map(({ name }) => name));
  const lost = findDefinitions(before).find(({ name }) => !mayGo.has(name) && !kept.has(name));
  if (lost) return `lost ${lost.name}`;
  const exported = exportsListedIn(lines.join('\n'));
  const hidden = [...exportsListedIn(before.join('\n'))].find(
    (name) => !mayGo.has(name) && !exported.has(name),
  );
  if (hidden) return `no longer exports ${hidden}`;
  if (mayGo.size === 0 && filled(lines).length < filled(before).length / 2)
    return 'lost most of its lines';

  const leading = before.slice(
    0,
    Math.max(
      0,
      before.findIndex((line) => line.trim()),
    ),
  );
  const trailing = before.slice(before.findLastIndex((line) => line.trim()) + 1);
  return [...leading, ...lines, ...trailing];
}

/** A model that misses the end of the text starts it again. */
function withoutRepeat(lines: string[], before: string[]): string[] {
  const [first = ''] = lines;
  const again = lines.indexOf(first, 1);
  const wasOnce = before[0] === first && !before.includes(first, 1);
  if (!wasOnce || again < before.length) return lines;
  return lines.slice(0, lines.findLastIndex((line, at) => at < again && line.trim()) + 1);
}

/** A function under a new name that the task gives. */
function renamed(written: Definition[], file: TextFile, task: string): Definition | undefined {
  if (!/\brenam/i.test(task)) return undefined;
  const taken = new Set(findDefinitions(file.lines).map(({ name }) => name));
  return written.find(({ name }) => identifiersIn(task).has(name) && !taken.has(name));
}
