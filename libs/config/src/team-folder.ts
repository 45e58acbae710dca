import type { Member, Plain } from '@cadre/contracts';
import { enforceLimit, findMember, orchestratorOf, type Team } from '@cadre/domain';
import { join } from 'node:path';
import { idOf, readCard, type Card } from './card.js';
import { findEntry, namesIn, refusalAt } from './text-file.js';

export interface TeamFolder {
  readonly path: string;
  /** In the order of their ids. */
  readonly cards: readonly Card[];
  readonly members: Plain<Member>[];
}

// Editors and file managers leave hidden files beside the cards.
const CARD_FILE = /^(?!\.|readme\.md$).+\.md$/i;

/** The roster, read from the cards alone. */
export async function loadTeam(dir: string): Promise<Plain<Member>[]> {
  const { path, members } = await readTeamFolder(dir);
  if (members.length === 0) throw refusalAt(path, 'no cards here; run `cadre init`, or pass --dir');
  return members;
}

export async function readTeamFolder(dir: string): Promise<TeamFolder> {
  const path = (await findEntry(dir, /^team$/i)) ?? join(dir, 'team');
  const names = (await namesIn(path)).filter((name) => CARD_FILE.test(name));
  enforceLimit('members', names.length);

  const cards: Card[] = [];
  for (const name of names) cards.push(await readCard(join(path, name)));
  cards.sort((a, b) => (a.member.id < b.member.id ? -1 : 1));

  const team = cards.map(({ member }) => member);
  const members = team.map((member) => ({ ...member, reportsTo: managerOf(member, team) }));
  return { path, cards, members };
}

/** An id or a name becomes the id. An unknown one stays, for the cross-checks to report. */
function managerOf(member: Plain<Member>, team: Team): string {
  const orchestrator = orchestratorOf(team);
  const named = findMember(team, idOf(member.reportsTo)) ?? findMember(team, member.reportsTo);
  if (named) return named.id;
  if (!['', 'ceo'].includes(idOf(member.reportsTo))) return member.reportsTo;
  return member === orchestrator ? '' : (orchestrator?.id ?? '');
}
