import type { Member, Plain } from '@cadre/contracts';
import { listOf, phraseFinder, searchable } from '../words.js';

export const AREAS = ['frontend', 'mobile', 'backend', 'infra', 'docs'] as const;

export type Area = (typeof AREAS)[number];
export type Coverage = 'lead' | 'review' | Area | 'generalist';

type Described = Pick<Plain<Member>, 'role' | 'name' | 'title'>;
type Table<Meaning> = readonly (readonly [Meaning, (text: string) => string[]])[];

function words(phrases: string): (text: string) => string[] {
  const find = phraseFinder(listOf(phrases));
  return (text) => find(searchable(text));
}

const QA = words('qa, tester, sdet, quality assurance, test engineer, test automation');
const REVIEWER = words('reviewer, review, codereviewer');

const RANKS: Table<Coverage> = [
  ['lead', words('lead, leader, techlead, teamlead, architect, cto')],
  ['review', QA],
  ['review', REVIEWER],
];

const REVIEWS: Table<'qa' | 'code'> = [
  ['qa', QA],
  ['code', REVIEWER],
];

// The narrower area comes first: "React Native" is mobile, and an "API writer" writes docs.
const SPECIALITIES: Table<Area> = [
  ['mobile', words('mobile, android, ios, flutter, react native, expo')],
  ['docs', words('docs, documentation, writer, wiki')],
  [
    'infra',
    words(
      'infra, infrastructure, devops, sre, ops, site reliability, deployer, terraform, kubernetes, k8s',
    ),
  ],
  ['backend', words('backend, back end')],
  ['frontend', words('frontend, front end')],
  ['backend', words('api, server, database')],
  ['frontend', words('web, ui, ux, react, vue, angular, svelte')],
  ['infra', words('platform, cloud, ci, cd')],
];

export function isOrchestrator(member: Described): boolean {
  return member.role.toLowerCase() === 'ceo';
}

/** Every new issue asks this of the whole team, and a config's members never change. */
const known = new WeakMap<Described, Coverage>();

/** Leads and reviewers own nothing, so those words beat an area: a "Backend lead" is a lead. */
export function coverageOf(member: Described): Coverage {
  if (isOrchestrator(member)) return 'lead';
  const coverage =
    known.get(member) ?? lookUp(RANKS, member) ?? lookUp(SPECIALITIES, member) ?? 'generalist';
  known.set(member, coverage);
  return coverage;
}

export function isCodeReviewer(member: Described): boolean {
  return !isOrchestrator(member) && lookUp(REVIEWS, member) === 'code';
}

export function isLeadOrReviewer(member: Described): boolean {
  const coverage = coverageOf(member);
  return coverage === 'lead' || coverage === 'review';
}

/** The role speaks first, then the name, then the title. */
function lookUp<Meaning>(table: Table<Meaning>, member: Described): Meaning | undefined {
  for (const text of [member.role, member.name, member.title]) {
    const row = table.find(([, find]) => find(text).length > 0);
    if (row) return row[0];
  }
  return undefined;
}
