import {
  enforceLimit,
  findMember,
  orchestratorOf,
  Refusal,
  unknownName,
  type Team,
} from '@cadre/domain';
import { join } from 'node:path';
import { cardText } from './card.js';
import { STOCK_IDS, STOCK_MEMBERS, stockIdOf, type StockId } from './stock-members.js';
import { readTeamFolder, type TeamFolder } from './team-folder.js';
import { makeFolder, writeNew } from './text-file.js';
import { readSettings } from './workspace-folder.js';

export interface Hire {
  readonly id: string;
  readonly file: string;
}

/** Writes a stock card for a role, by default on the runtime that most of the team uses. */
export async function hireMember(dir: string, role: string, runtime?: string): Promise<Hire> {
  const stockId = stockIdOf(role);
  if (!stockId) {
    throw new Refusal(
      'invalid',
      `${unknownName('role', role, STOCK_IDS)} (for a role of your own, write a card in team/)`,
    );
  }
  const { settings } = await readSettings(dir);
  const team = await readTeamFolder(dir);
  enforceLimit('members', team.members.length + 1);
  const orchestrator = orchestratorOf(team.members);
  if (stockId === 'ceo' && orchestrator) {
    throw new Refusal(
      'invalid',
      `${orchestrator.id} is the orchestrator already, and a team has one`,
    );
  }

  const runtimes = Object.keys(settings.runtimes).map((name) => name.toLowerCase());
  const chosen = runtime?.toLowerCase() ?? mostUsed(runtimes, team.members);
  if (!runtimes.includes(chosen))
    throw new Refusal('invalid', unknownName('runtime', chosen, runtimes));
  return writeStockCard(team, stockId, chosen);
}

/** Under the first id and name that nobody has: `backend`, then `backend-2`. */
export async function writeStockCard(
  team: TeamFolder,
  stockId: StockId,
  runtime: string,
): Promise<Hire> {
  await makeFolder(team.path);
  const stock = STOCK_MEMBERS[stockId];
  for (let number = 1; ; number++) {
    const id = number === 1 ? stockId : `${stockId}-${number}`;
    const name = number === 1 ? stock.name : `${stock.name} ${number}`;
    if (findMember(team.members, id) ?? findMember(team.members, name)) continue;
    const file = join(team.path, `${id}.md`);
    if (await writeNew(file, cardText({ ...stock, name }, runtime))) return { id, file };
  }
}

function mostUsed(runtimes: readonly string[], members: Team): string {
  const users = (name: string): number => members.filter(({ runtime }) => runtime === name).length;
  return runtimes.toSorted((a, b) => users(b) - users(a))[0] ?? '';
}
