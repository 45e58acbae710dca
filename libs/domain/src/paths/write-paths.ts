import { Refusal } from '../refusal.js';
import { listOf } from '../words.js';
import { expandBraces } from './braces.js';
import { patternsMeet, patternsOf, type Pattern } from './glob.js';

const MAX_LENGTH = 1024;
const MAX_COMPARISONS = 1_000_000;

/** Lock files, which any issue may have to touch. */
export const DEFAULT_SHARED_PATHS: readonly string[] = listOf(
  `package-lock.json, npm-shrinkwrap.json, yarn.lock, pnpm-lock.yaml, bun.lock, bun.lockb, deno.lock,
  poetry.lock, uv.lock, pdm.lock, Pipfile.lock, go.sum, go.work.sum, Gemfile.lock, composer.lock,
  gradle.lockfile, Cargo.lock, pubspec.lock, packages.lock.json, Podfile.lock, Package.resolved,
  mix.lock, .terraform.lock.hcl, Chart.lock`,
).map((name) => `**/${name}`);

/** The one spelling of a glob inside a repository: `./src/` is `src/**`. */
export function normaliseWritePath(glob: string): string {
  if (glob.length > MAX_LENGTH) {
    throw new Refusal('over_limit', `over the limit for a glob: at most ${MAX_LENGTH} characters`);
  }
  const text = glob.trim();
  const problem = [text, ...(expandBraces(text) ?? [])].map(problemOf).find(Boolean);
  if (problem) throw new Refusal('invalid', `the path ${JSON.stringify(glob)} ${problem}`);

  const names = text.split('/').filter((name) => name !== '' && name !== '.');
  if (names.length === 0 || (text.endsWith('/') && names.at(-1) !== '**')) names.push('**');
  const normal = names.join('/');
  // With a leading `./` gone, what stood behind it must pass too.
  if (normal !== glob) return normaliseWritePath(normal);
  // Refuses too many alternatives now, so that matching never has to.
  patternsOf(normal);
  return normal;
}

function problemOf(glob: string): string | undefined {
  if (glob === '') return 'is empty; use ** for the whole repository';
  if (/\p{Cc}/u.test(glob)) return 'holds a control character';
  if (/^(\/|~\/|[a-z]:[\\/])/i.test(glob)) return "is absolute; start from the repository's root";
  if (glob.includes('\\')) return 'holds a backslash; separate folders with /';
  if (glob.startsWith('!')) return 'is negated; list the paths that are meant instead';
  if (glob.split('/').includes('..')) return 'holds ..; name a path inside the repository';
  return undefined;
}

/** Whether a file could lie in both lists. An empty list is the whole repository. */
export function mayOverlap(a: readonly string[], b: readonly string[]): boolean {
  if (a.length === 0 || b.length === 0) return true;
  const ours = patternsIn(a);
  const others = patternsIn(b);
  // Waiting is always safe, so lists too large to compare are taken to overlap.
  if (ours.length * others.length > MAX_COMPARISONS) return true;
  return ours.some((one) => others.some((other) => patternsMeet(one, other)));
}

/** A test for whether any of the globs covers a path. With no globs, none does. */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = patternsIn(globs);
  return (path) => {
    const names = path.split('/');
    return patterns.some((pattern) => patternsMeet(pattern, names));
  };
}

/** Every request for a lease is compared with every list that is held, so each is read once. */
const PATTERNS = new WeakMap<readonly string[], Pattern[]>();

function patternsIn(globs: readonly string[]): Pattern[] {
  const patterns = PATTERNS.get(globs) ?? globs.flatMap(patternsOf);
  PATTERNS.set(globs, patterns);
  return patterns;
}
