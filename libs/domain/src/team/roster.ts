import type { Member, Plain } from '@cadre/contracts';
import { isOrchestrator } from './coverage.js';

export type Team = readonly Plain<Member>[];

export function orchestratorOf(members: Team): Plain<Member> | undefined {
  return members.find(isOrchestrator);
}

/** By id, else by name, in any letter case. */
export function findMember(members: Team, idOrName: string): Plain<Member> | undefined {
  const wanted = idOrName.trim().toLowerCase();
  if (wanted === '') return undefined;
  return (
    members.find(({ id }) => id.toLowerCase() === wanted) ??
    members.find(({ name }) => name.toLowerCase() === wanted)
  );
}

/** The ids up the reporting line, the direct manager first. It ends at the orchestrator. */
export function managersOf(memberId: string, members: Team, maxLevels: number): string[] {
  const line: string[] = [];
  const start = findMember(members, memberId);
  let member = start;
  while (member && !isOrchestrator(member) && line.length < maxLevels) {
    member = findMember(members, member.reportsTo) ?? orchestratorOf(members);
    if (!member || member === start || line.includes(member.id)) break;
    line.push(member.id);
  }
  return line;
}
