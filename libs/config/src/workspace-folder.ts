import type { Config, Plain } from '@cadre/contracts';
import { configProblems } from '@cadre/domain';
import { realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import { settingsSchema, type Settings } from './settings-schema.js';
import { readTeamFolder } from './team-folder.js';
import { findEntry, readText, refusalAt } from './text-file.js';
import { keysOf, toConfig, toKey } from './to-config.js';
import { YamlFile } from './yaml-file.js';

export interface Workspace {
  readonly name: string;
  readonly config: Plain<Config>;
}

/** Reads `cadre.yaml` and the cards. The first fault is refused with its file and line. */
export async function loadWorkspaceFolder(dir: string): Promise<Workspace> {
  const { settings, yaml } = await readSettings(dir);
  const team = await readTeamFolder(dir);
  // Through a link to the folder, `..` must still mean the folder's real parent.
  const root = await realpath(dir);
  const config = toConfig(settings, team.members, root);

  const [problem] = configProblems(config);
  if (!problem) return { name: settings.workspace ?? slugOf(basename(root), 'workspace'), config };

  const [field, index, ...rest] = problem.path;
  if (field !== 'members') throw yaml.refusal(keysOf(problem.path, settings), problem.message);
  const card = team.cards[Number(index)];
  throw (
    card?.yaml.refusal(rest.map(toKey), problem.message) ?? refusalAt(team.path, problem.message)
  );
}

export async function readSettings(dir: string): Promise<{ settings: Settings; yaml: YamlFile }> {
  const file = await findSettingsFile(dir);
  if (file === undefined)
    throw refusalAt(dir, 'no cadre.yaml here; run `cadre init`, or pass --dir');
  const yaml = new YamlFile(file, await readText(file));
  return { settings: yaml.read(settingsSchema), yaml };
}

export function findSettingsFile(dir: string): Promise<string | undefined> {
  return findEntry(dir, /^cadre\.ya?ml$/i);
}

/** A folder's name in the letters that a workspace or source may have. */
export function slugOf(name: string, fallback: string): string {
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9][a-z0-9_]*/g);
  return words?.join('-').slice(0, 60) ?? fallback;
}
