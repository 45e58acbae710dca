import { RiskLevel, type Config, type Plain, type Risk } from '@cadre/contracts';
import { expandBraces } from '../paths/braces.js';
import { searchable, type Searchable } from '../words.js';
import { DELICATE, markedAsSensitive, SENSITIVE, type Subject } from './subjects.js';

const MAX_FILES_AT_LOW_RISK = 8;

export interface RiskInput {
  readonly title: string;
  readonly body: string;
  readonly labels: readonly string[];
  /** The write paths of a new issue, or the files of its change. */
  readonly paths: readonly string[];
}

export function assessRisk(
  input: RiskInput,
  config: Pick<Plain<Config>, 'sensitivePaths' | 'sensitiveWords'>,
): Plain<Risk> {
  const configured = markedAsSensitive(config.sensitiveWords, config.sensitivePaths);
  // A glob is judged by what it spells out: `src/**` names nothing sensitive, `src/auth/**` does.
  const paths = input.paths
    .flatMap((path) => [...new Set([path, ...(expandBraces(path) ?? [])])])
    .map((path) => ({ path, ...searchable(path) }));
  const texts = [input.title, input.body, ...input.labels].map(searchable);
  const reasonsFor = (subjects: readonly Subject[]): string[] =>
    subjects.flatMap((subject) => reasonOf(subject, paths, texts) ?? []);

  const high = reasonsFor([configured, ...SENSITIVE]);
  if (high.length > 0) return { level: RiskLevel.HIGH, reasons: high };

  const medium = reasonsFor(DELICATE);
  const files = new Set(input.paths).size;
  if (files > MAX_FILES_AT_LOW_RISK) {
    medium.push(`more than ${MAX_FILES_AT_LOW_RISK} files: ${files}`);
  }
  if (medium.length > 0) return { level: RiskLevel.MEDIUM, reasons: medium };

  return { level: RiskLevel.LOW, reasons: ['no sensitive path or subject'] };
}

function reasonOf(
  { name, findInText, findInPath, matches }: Subject,
  paths: readonly (Searchable & { path: string })[],
  texts: readonly Searchable[],
): string | undefined {
  const touched = paths.find((each) => matches(each.path) || findInPath(each).length > 0);
  if (touched) return `${name}: touches ${touched.path}`;

  const [word] = texts.flatMap(findInText);
  return word === undefined ? undefined : `${name}: mentions "${word}"`;
}
