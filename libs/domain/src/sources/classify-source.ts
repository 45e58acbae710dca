import { SourceRole, valueOf } from '@cadre/contracts';
import type { Area } from '../team/index.js';
import { WEIGHT } from './known-packages.js';
import { locationOf } from './location.js';
import { readManifests, type SourceTree } from './manifests.js';
import {
  areaWords,
  censusOf,
  lastResortSignals,
  markerSignals,
  packageSignals,
  type Signal,
} from './signals.js';

const MAX_EVIDENCE = 6;
const TIE_ORDER: readonly Area[] = ['backend', 'frontend', 'mobile', 'infra', 'docs'];

export interface SourceFacts extends SourceTree {
  readonly name: string;
  readonly repo: string;
  readonly remote?: string;
}

export interface Classification {
  readonly role: SourceRole;
  readonly evidence: string[];
}

interface Finding {
  readonly area: Area;
  readonly evidence: readonly string[];
}

/** What a source holds decides; then what it is called; then what any repository might hold. */
export function classifySource(source: SourceFacts): Classification {
  const manifests = readManifests(source);
  const census = censusOf(source.paths);
  const contents = [...packageSignals(manifests, census), ...markerSignals(census)];
  const finding =
    weigh(contents, source) ??
    weigh(nameSignals(source).slice(0, 1), source) ??
    weigh(lastResortSignals(census, manifests), source);

  const broken = manifests.filter((each) => each.broken).slice(0, MAX_EVIDENCE);
  return {
    role: (finding && valueOf(SourceRole, finding.area)) ?? SourceRole.OTHER,
    evidence: [
      ...(finding?.evidence ?? ['no strong signal']),
      ...broken.map(({ path }) => `${path} could not be parsed`),
    ],
  };
}

function weigh(signals: readonly Signal[], source: SourceFacts): Finding | undefined {
  const of = (area: Area): Signal[] =>
    signals.filter((signal) => signal.area === area).sort((a, b) => b.weight - a.weight);
  const score = (area: Area): number => of(area).reduce((sum, { weight }) => sum + weight, 0);
  const finding = (area: Area, ...notes: string[]): Finding => ({
    area,
    evidence: [
      ...of(area)
        .slice(0, MAX_EVIDENCE)
        .map(({ evidence }) => evidence),
      ...notes,
    ],
  });

  const [leader] = TIE_ORDER.filter(score).sort((a, b) => score(b) - score(a));
  if (leader !== 'frontend' && leader !== 'mobile') return leader && finding(leader);
  if (score('frontend') && score('mobile')) {
    const word = mobileWord(source);
    return word
      ? finding('mobile', `has frontend signals too, but its name or path has "${word}"`)
      : finding('frontend', 'has mobile signals too, but no mobile word in its name or path');
  }
  // A documentation site is built from frontend packages.
  return finding(leader === 'frontend' && score('docs') ? 'docs' : leader);
}

/** The last word of a name says what it is: `api-docs` is docs, and `docs-api` a backend. */
function nameSignals({ name, repo, remote = '' }: SourceFacts): Signal[] {
  const names = { name, path: locationOf(repo).own, remote: locationOf(remote).own };
  return Object.entries(names).flatMap(([place, text]) =>
    areaWords(text)
      .reverse()
      .map(({ word, area }) => ({
        area,
        weight: WEIGHT.tool,
        evidence: `its ${place} has "${word}"`,
      })),
  );
}

function mobileWord({ name, repo, remote = '' }: SourceFacts): string | undefined {
  const { own, parent } = locationOf(repo);
  return [name, own, parent, locationOf(remote).own]
    .flatMap(areaWords)
    .find(({ area }) => area === 'mobile')?.word;
}
