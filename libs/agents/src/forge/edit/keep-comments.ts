const COMMENT = /^\s*(\/\/|\/\*|\*( |\/|$)|#( |!|$))/;

/** Models drop and reword comments as they copy. A line that stays as it was keeps the comment above it. */
export function keepComments(before: string[], after: string[]): string[] {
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
