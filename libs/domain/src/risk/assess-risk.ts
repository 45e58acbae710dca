import { RiskLevel, type Config, type Plain, type Risk } from '@cadre/contracts';
import { expandBraces } from '../paths/braces.js';
import { pathMatcher } from '../paths/index.js';
import { phraseFinder } from '../words.js';
import { DELICATE, SENSITIVE, type Subject } from './subjects.js';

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
  const configured: Subject = {
    name: 'marked as sensitive',
    words: config.sensitiveWords,
    pathWords: config.sensitiveWords,
    globs: config.sensitivePaths,
  };
  // A glob is judged by what it spells out: `src/**` names nothing sensitive, `src/auth/**` does.
  const paths = input.paths.flatMap((path) => [...new Set([path, ...(expandBraces(path) ?? [])])]);
  const reasonsFor = (subjects: readonly Subject[]): string[] =>
    subjects.flatMap((subject) => reasonOf(subject, { ...input, paths }) ?? []);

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

function reasonOf(subject: Subject, input: RiskInput): string | undefined {
  const matches = pathMatcher(subject.globs);
  const findInPath = phraseFinder(subject.pathWords);
  const path = input.paths.find((each) => matches(each) || findInPath(each).length > 0);
  if (path !== undefined) return `${subject.name}: touches ${path}`;

  const find = phraseFinder(subject.words);
  const [word] = [input.title, input.body, ...input.labels].flatMap(find);
  return word === undefined ? undefined : `${subject.name}: mentions "${word}"`;
}
