import { indentOf, type Span } from './text-file.js';

/** A function or method, with the comments and decorators above it. */
export interface Definition extends Span {
  readonly name: string;
  /** The line that names it. */
  readonly head: number;
  /** The class or receiver of a method. Empty for a function. */
  readonly owner: string;
}

/** A type or a constant at the top of a file. Of a class, only what comes before its methods. */
export interface Declaration extends Span {
  readonly name: string;
  readonly isType: boolean;
}

const HEADS = [
  // function f, def f, fn f, fun f, func f, func (r T) f
  /^\s*(?:[\w()]+\s+){0,4}(?:function\*?|def|fn|fun|func|sub)\s+(?:\([^)]*\)\s*)?(?:self\.)?(?<name>[\w$]+)/,
  // const f = (a) =>, const f = function
  /^\s*(?:export\s+)?(?:const|let|var)\s+(?<name>[\w$]+)[^=]*=\s*(?:async\s*)?(?:function\b|\(.*=>|\($|[\w$]+\s*=>)/,
  // Methods, and the functions of C and its kin.
  /^\s*(?:[\w$<>[\],.*&:?]+\s+)*[*&#]?(?<name>[\w$]+)\s*(?:<[^()]*>)?\((?!['"`])[^()]*\)[^;=()]*\{\s*\}?$/,
];
const CONTROL = /^\s*(?:if|else|for|foreach|while|switch|catch|with|return|match|using|lock)\b/;
const PREAMBLE = /^\s*(?:\/\/|\/\*|\*|#(?!!|include|define|if|endif)|@)/;
const DECLARATION =
  /^(?:(?:export|default|abstract|public|pub)\s+)*(?:(?<type>type|interface|enum|class|struct)\s+(?=\w)|(?:const|let|var)\s+|(?=\w+\s*(?::[^=]+)?=[^=]))(?<name>[\w$]*)/;
const RECEIVER = /^func \(\w* ?\*?(\w+)/;
const MAX_HEAD_LENGTH = 300;
const MAX_PARAMETERS = 30;

/** The outermost functions of a file. It goes by indentation, which every formatted language has. */
export function findDefinitions(lines: string[]): Definition[] {
  const found: Definition[] = [];
  let type = '';
  for (let head = 0; head < lines.length; head++) {
    const line = lines[head] ?? '';
    const name = nameDefinedBy(line) ?? wrappedMethodAt(lines, head);
    if (name === undefined) {
      type = DECLARATION.exec(line)?.groups?.name ?? type;
      continue;
    }
    const owner = RECEIVER.exec(line)?.[1] ?? (indentOf(line) ? type : '');
    let start = head;
    while (start > (found.at(-1)?.end ?? 0) && PREAMBLE.test(lines[start - 1] ?? '')) start--;
    const end = blockEnd(lines, head);
    found.push({ name, owner, start, head, end });
    head = end - 1;
  }
  return found;
}

export function findDeclarations(lines: string[]): Declaration[] {
  const definitions = findDefinitions(lines);
  const heads = new Set(definitions.map(({ head }) => head));
  return lines.flatMap((line, start) => {
    const { name, type } = DECLARATION.exec(line.slice(0, MAX_HEAD_LENGTH))?.groups ?? {};
    if (name === undefined || heads.has(start)) return [];
    const method = type ? definitions.find(({ head }) => head > start) : undefined;
    const end = Math.min(blockEnd(lines, start), method?.start ?? Infinity);
    return [{ name, isType: type !== undefined, start, end }];
  });
}

function nameDefinedBy(line: string): string | undefined {
  if (line.length > MAX_HEAD_LENGTH || CONTROL.test(line)) return undefined;
  return HEADS.map((pattern) => pattern.exec(line)?.groups?.name).find(Boolean);
}

/** A method with a parameter on each line looks like a call, until its body opens. */
function wrappedMethodAt(lines: string[], head: number): string | undefined {
  const line = lines[head] ?? '';
  const name = /^\s*(?:\w+ ){0,4}[*#]?([\w$]+)(?:<[^()]*>)?\($/.exec(line)?.[1];
  if (name === undefined || CONTROL.test(line)) return undefined;
  const closing = lines
    .slice(head + 1, head + MAX_PARAMETERS)
    .find((each) => indentOf(each) === indentOf(line));
  return /^\s*\)(:.*)? \{\}?$/.test(closing ?? '') ? name : undefined;
}

/** The line after the block that `head` opens. */
export function blockEnd(lines: string[], head: number): number {
  const depth = indentOf(lines[head] ?? '').length;
  let end = head + 1;
  for (let at = end; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (line.trim() === '') continue;
    const indent = indentOf(line).length;
    if (indent < depth || (indent === depth && !/^\s*([{})\]]|end\b)/.test(line))) break;
    end = at + 1;
    // A line such as `) {` or `):` only ends the signature.
    if (indent === depth && !/([{(:]|=>)\s*$/.test(line)) break;
  }
  return end;
}
