import { nameOf, SourceRole } from '@cadre/contracts';
import { AREAS, coverageOf, isOrchestrator, type Area, type Coverage } from './coverage.js';
import type { Team } from './roster.js';

export interface Staffing {
  readonly owners: string[];
  readonly support: string[];
  /** The role to hire, or empty. */
  readonly hire: string;
}

export function staffing(role: SourceRole, members: Team): Staffing {
  const area = areaOf(role);
  const owners = covering(members, [area ?? 'generalist']);
  return {
    owners,
    support: covering(members, ['lead', 'review', ...supportingAreas(area)]),
    hire: area && owners.length === 0 ? area : '',
  };
}

/** The first of these that has anyone: owners, supporting specialists, generalists, leads. */
export function assigneeCandidates(role: SourceRole, members: Team): string[] {
  const area = areaOf(role);
  const executors = members.filter((member) => !isOrchestrator(member));
  const tiers: Coverage[] = [area ?? 'generalist', ...supportingAreas(area), 'generalist', 'lead'];
  for (const tier of tiers) {
    const ids = covering(executors, [tier]);
    if (ids.length > 0) return ids;
  }
  return [];
}

/** The least busy candidate; among equals, the first on the team. */
export function chooseAssignee(
  role: SourceRole,
  members: Team,
  openIssues: Readonly<Record<string, number>>,
): string | undefined {
  const load = new Map(Object.entries(openIssues));
  return assigneeCandidates(role, members).sort(
    (a, b) => (load.get(a) ?? 0) - (load.get(b) ?? 0),
  )[0];
}

export function areaOf(role: SourceRole): Area | undefined {
  return AREAS.find((area) => area === nameOf(SourceRole, role));
}

function supportingAreas(area: Area | undefined): Area[] {
  return area === 'mobile' ? ['frontend'] : [];
}

function covering(members: Team, wanted: readonly Coverage[]): string[] {
  return members.filter((member) => wanted.includes(coverageOf(member))).map(({ id }) => id);
}
