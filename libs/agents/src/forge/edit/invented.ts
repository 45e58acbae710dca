import { bareCode } from './syntax.js';
import type { TextFile } from './text-file.js';
import { identifiersIn, wholeName } from './words.js';

const PYTHON_CALLS = new Set(
  `abs all and any ascii assert bin bool bytearray bytes callable chr complex del dict dir divmod elif
  else enumerate except filter float format frozenset getattr hasattr hash hex id if in input int
  isinstance issubclass iter len list map max min next not object oct open or ord pow print range
  raise repr return reversed round set setattr slice sorted str sum super tuple type vars while with
  yield zip`.split(/\s+/),
);
const SCRIPT_CALLS = new Set(
  `alert async await catch confirm constructor for function if import require return super switch
  typeof while requestAnimationFrame afterAll afterEach beforeAll beforeEach describe expect it test`.split(
    /\s+/,
  ),
);

/**
 * A function that new code calls and nothing defines. Small models make helpers up, and in
 * JavaScript and Python nothing says so until that line runs.
 */
export function inventedIn(before: TextFile, after: TextFile, task: string): string | undefined {
  const isPython = after.extension === 'py';
  if (!isPython && !after.isScript) return undefined;
  const known = identifiersIn(`${before.content ?? ''} ${task}`);
  const code = bareCode(after);
  const isBuiltIn = (name: string): boolean =>
    isPython ? PYTHON_CALLS.has(name) : SCRIPT_CALLS.has(name) || name in globalThis;
  const isOnlyCalled = (name: string): boolean =>
    [...code.matchAll(wholeName(name, 'g'))].every(({ index }) => {
      const isDefinition =
        /\b(def|function\*?) $/.test(code.slice(Math.max(0, index - 10), index)) ||
        /^[\w$]+\([^()]*\)(:[^=;]*)? \{/.test(code.slice(index, index + 300));
      return code[index + name.length] === '(' && !isDefinition;
    });
  return code
    .match(/(?<![\w$.\\#])[a-z_][\w$]*(?=\()/g)
    ?.find((name) => !known.has(name) && !isBuiltIn(name) && isOnlyCalled(name));
}
