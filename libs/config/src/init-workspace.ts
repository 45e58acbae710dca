import { SourceRole, type Plain, type SourceFindings } from '@cadre/contracts';
import {
  areaOf,
  canonicalUser,
  isCodeReviewer,
  knownHostOf,
  locationOf,
  orchestratorOf,
  proposeCommands,
  Refusal,
  repoProblem,
  staffing,
  type ProposedCommands,
  type Team,
} from '@cadre/domain';
import { Mirrors } from '@cadre/git';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { writeStockCard, type Hire } from './hire-member.js';
import { inspectSource, readTree } from './inspect-source.js';
import { presetNamed } from './runtime-presets.js';
import { starterFile } from './starter-file.js';
import type { StockId } from './stock-members.js';
import { readTeamFolder } from './team-folder.js';
import { makeFolder, namesIn, refusalAt, writeNew } from './text-file.js';
import { repoAt } from './to-config.js';
import { findSettingsFile, slugOf } from './workspace-folder.js';

export interface InitOptions {
  readonly dir: string;
  /** Git URLs, or paths as typed: relative to the current folder. */
  readonly repos: readonly string[];
  readonly runtime?: string;
  readonly user: string;
}

type FoundSource = Plain<SourceFindings> & ProposedCommands & { readonly repo: string };

export interface InitResult {
  readonly name: string;
  readonly sources: FoundSource[];
  readonly hired: Hire[];
  /** Every file that was written. */
  readonly written: string[];
}

/** Writes `cadre.yaml` and the cards that the sources need. Nothing is written until all are read. */
export async function initWorkspace(options: InitOptions): Promise<InitResult> {
  const dir = resolve(options.dir);
  const user = canonicalUser(options.user);
  const preset = presetNamed(options.runtime ?? 'forge');
  const existing = await findSettingsFile(dir);
  if (existing)
    throw refusalAt(existing, 'exists already; add sources there, or pass another --dir');
  const team = await readTeamFolder(dir);
  const sources = await findSources(await reposOf(dir, options.repos));

  const state = join(dir, '.cadre');
  await makeFolder(dir);
  await makeFolder(state, 0o700);
  const written: string[] = [];
  const write = async (file: string, text: string): Promise<void> => {
    if (await writeNew(file, text)) written.push(file);
  };
  await write(join(state, '.gitignore'), '*\n');

  const hired: Hire[] = [];
  for (const id of vacancies(sources, team.members))
    hired.push(await writeStockCard(team, id, preset?.name ?? 'forge'));
  written.push(...hired.map(({ file }) => file));

  // Last, so that an interrupted init can be run again.
  const root = await realpath(dir);
  const name = slugOf(basename(root), 'workspace');
  const entries = sources.map((source) => ({ ...source, repo: relativeRepo(root, source.repo) }));
  await write(join(dir, 'cadre.yaml'), starterFile(name, user, entries, preset));
  return { name, sources, hired, written };
}

async function reposOf(dir: string, typed: readonly string[]): Promise<string[]> {
  if (typed.length === 0) {
    if ((await namesIn(dir)).includes('.git')) return [dir];
    throw refusalAt(dir, 'is not a git repository; name one, as in `cadre init PATH_OR_URL`');
  }
  return typed.map((text) => {
    const repo = repoAt(process.cwd(), text);
    const problem = repoProblem(repo);
    if (problem) throw new Refusal('invalid', `a repository ${problem}`);
    return repo;
  });
}

async function findSources(repos: readonly string[]): Promise<FoundSource[]> {
  const scratch = await mkdtemp(join(tmpdir(), 'cadre-init-'));
  try {
    const mirrors = new Mirrors(scratch);
    const sources: FoundSource[] = [];
    for (const repo of repos) {
      const mirror = await mirrors.open({ repo, branch: '', host: knownHostOf(repo) });
      if (sources.some(({ identity }) => identity === mirror.identity)) continue;
      const source = { name: freeName(repo, sources), repo, role: SourceRole.UNSPECIFIED };
      const findings = await inspectSource(source, mirror);
      sources.push({ ...findings, ...proposeCommands(await readTree(mirror)), repo });
    }
    return sources;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function freeName(repo: string, sources: readonly FoundSource[]): string {
  const base = slugOf(locationOf(repo).own, 'source');
  let name = base;
  for (let number = 2; sources.some((source) => source.name === name); number++)
    name = `${base}-${number}`;
  return name;
}

/** Cards that are there already count, so only what is missing is hired. */
function vacancies(sources: readonly FoundSource[], members: Team): Set<StockId> {
  const ids = new Set<StockId>();
  if (!orchestratorOf(members)) ids.add('ceo');
  if (!members.some(isCodeReviewer)) ids.add('code-reviewer');
  for (const { role } of sources) {
    if (staffing(role, members).owners.length === 0) ids.add(areaOf(role) ?? 'generalist');
  }
  return ids;
}

function relativeRepo(root: string, repo: string): string {
  if (!isAbsolute(repo)) return repo;
  const path = relative(root, repo) || '.';
  // The leading ./ keeps a folder named `~` or `a:b` from being read as a home or a host.
  return /^\.\.?(\/|$)/.test(path) ? path : `./${path}`;
}
