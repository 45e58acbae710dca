import { findDefinitions } from './definitions.js';
import { indentOf } from './text-file.js';
import { identifiersIn, shareOf, wholeName, wordsIn } from './words.js';

const COMMENT = /^\s*(\/\/|\/\*|\*( |\/|$)|#( |!|$))/;

const DEMONSTRATION = /^((\/\/|#) *(example|usage|test)|console\.log\(|print\(|if __name__)/i;

export function isAboutComments(task: string): boolean {
  return /\b(comments?|docs?|docstrings?|document\w*|jsdoc|decorat\w+|annotat\w+|typos?)\b/i.test(
    task,
  );
}

/** Takes back what a model does to code in passing: restyling, commenting, and showing off. */
export function withoutUnasked(
  before: string[],
  answer: string[],
  task: string,
  commentMark: string,
): string[] {
  const aboutStyle = isAboutComments(task) || /\b(quotes?|semicolons?|style|lint\w*)\b/i.test(task);
  const lines = withoutExtras(
    before,
    aboutStyle ? answer : keepStyle(before, answer, commentMark),
    task,
  );
  if (isAboutComments(task)) return lines;
  const known = new Set(before.map((line) => line.trim()));
  const isNewRemark = (line: string): boolean =>
    line.trimStart().startsWith(`${commentMark} `) && !known.has(line.trim());
  return keepComments(
    before,
    lines.filter((line) => !isNewRemark(line)),
  );
}

/** The answer, indented as the code that it was shown. Models turn tabs and two spaces into four. */
export function reindented(shown: string[], answer: string[]): string[] {
  const stepOf = (lines: string[], indented: RegExp): string =>
    indentOf(lines.find((line) => indented.test(line)) ?? '');
  const step = stepOf(shown, /^[ \t]+[^\s*]/);
  const written = stepOf(answer, step.startsWith('\t') ? /^ +[^\s*]/ : /^[ \t]+[^\s*]/);
  if (!step || !written || written === step) return answer;
  // Among tabs, spaces that the code already has are there on purpose.
  const kept = new Set(step.startsWith('\t') ? shown : []);
  const [from, to] = step.startsWith('\t') ? [written.slice(0, 4), '\t'] : [written, step];
  const margin = new RegExp(`^(${from})+`);
  return answer.map((line) =>
    kept.has(line) ? line : line.replace(margin, (all) => to.repeat(all.length / from.length)),
  );
}

/** A line that differs only in its quotes, its semicolon or a remark at its end stays as it was. */
function keepStyle(before: string[], after: string[], commentMark: string): string[] {
  const ending = new RegExp(`(?<=\\S);?( +${commentMark} [^'"\`]*)?$`);
  const gist = (line: string): string => line.replace(ending, '').replace(/"([^"'\\]*)"/g, "'$1'");
  const originals = new Map(before.map((line) => [gist(line), line]));
  const known = new Set(before);
  return after.map((line) => {
    if (known.has(line)) return line;
    // Some models were trained on text with no space before a `!` or a `?`.
    const spaced = line.replace(/(?<=[\w)\]])(?=!==? |\?\? |\? .* : )/g, ' ');
    return originals.get(gist(spaced)) ?? spaced;
  });
}

/** Without a demonstration at the end, or a function that nothing calls and nobody asked for. */
function withoutExtras(before: string[], after: string[], task: string): string[] {
  const mayShow =
    /\b(print|log|example|tests?|main|script)/i.test(task) ||
    before.some((line) => DEMONSTRATION.test(line));
  const demonstration = mayShow ? -1 : after.findIndex((line) => DEMONSTRATION.test(line));
  const lines = demonstration > 0 ? after.slice(0, demonstration) : [...after];
  const old = identifiersIn(before.join('\n'));
  const asked = wordsIn(task);
  for (const { name, start, end } of findDefinitions(lines).reverse()) {
    const isCalled = lines.toSpliced(start, end - start).some((line) => wholeName(name).test(line));
    if (
      old.has(name) ||
      isCalled ||
      shareOf(wordsIn(name), asked) > 0.5 ||
      /\b(add|create|write|implement|extract)\b/i.test(task)
    )
      continue;
    const from = lines.findLastIndex((line, at) => at < start && line.trim()) + 1;
    lines.splice(from, end - from);
  }
  return lines.slice(0, lines.findLastIndex((line) => line.trim()) + 1);
}

/** Models drop and reword comments as they copy. A line that stays as it was keeps the comment above it. */
function keepComments(before: string[], after: string[]): string[] {
  const result = [...after];
  for (const [at, line] of before.entries()) {
    const comment = before.slice(commentStart(before, at), at);
    if (
      comment.length === 0 ||
      COMMENT.test(line) ||
      !isOnly(before, line) ||
      !isOnly(result, line)
    )
      continue;
    // It is still there, above new code.
    if (comment.every((each) => result.includes(each))) continue;
    const place = result.indexOf(line);
    const start = commentStart(result, place);
    result.splice(start, place - start, ...comment);
  }
  return result;
}

function commentStart(lines: string[], below: number): number {
  let start = below;
  while (COMMENT.test(lines[start - 1] ?? '')) start--;
  return start;
}

function isOnly(lines: string[], line: string): boolean {
  return lines.includes(line) && lines.indexOf(line) === lines.lastIndexOf(line);
}
