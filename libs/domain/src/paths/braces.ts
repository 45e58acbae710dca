export const MAX_ALTERNATIVES = 64;

// Innermost first. Braces with no comma, as in `{{project}}`, are part of a name.
const CHOICE = /\{([^{},]*,[^{}]*)\}/;

/** Every glob that `{a,b}` stands for, or undefined when there are too many. */
export function expandBraces(glob: string): string[] | undefined {
  let globs = [glob];
  while (globs.some((each) => CHOICE.test(each))) {
    globs = [...new Set(globs.flatMap(expandFirst))];
    if (globs.length > MAX_ALTERNATIVES) return undefined;
  }
  return globs;
}

function expandFirst(glob: string): string[] {
  const choice = CHOICE.exec(glob);
  if (!choice) return [glob];
  const before = glob.slice(0, choice.index);
  const after = glob.slice(choice.index + choice[0].length);
  return (choice[1] ?? '').split(',').map((option) => before + option + after);
}
