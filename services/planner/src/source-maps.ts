import { relevantFiles, type Excerpt, type SourceMap } from '@cadre/agents';
import {
  clip,
  manifestPaths,
  messageOf,
  sourcesOf,
  staffing,
  type ConnectedSource,
  type Workspace,
} from '@cadre/domain';
import type { Mirrors } from '@cadre/git';
import PQueue from 'p-queue';

/** Characters for all the maps together, so that a prompt does not grow with the number of sources. */
const BUDGET = 120_000;
const BUDGET_PER_SOURCE = 30_000;
const MATCHES = 5;
const MANIFESTS = 3;

type Contents = Pick<SourceMap, 'tree' | 'overview' | 'matches'>;

export function mapSources(
  mirrors: Mirrors,
  workspace: Workspace,
  request: string,
): Promise<SourceMap[]> {
  const sources = sourcesOf(workspace);
  const budget = Math.min(BUDGET_PER_SOURCE, BUDGET / sources.length);
  return new PQueue({ concurrency: 4 }).addAll(
    sources.map((source) => async () => {
      const { name, role, primary, check } = source;
      // One source that cannot be read should not stop requests about the others.
      const contents = await readContents(mirrors, source, request, budget).catch(
        (error: unknown) => ({
          tree: [],
          matches: [],
          overview: [{ path: '(unreadable)', text: messageOf(error) }],
        }),
      );
      return {
        name,
        role,
        primary,
        check,
        owners: staffing(role, workspace.config.members).owners,
        ...contents,
      };
    }),
  );
}

async function readContents(
  mirrors: Mirrors,
  source: ConnectedSource,
  request: string,
  budget: number,
): Promise<Contents> {
  const mirror = await mirrors.open(source);
  const tip = await mirror.tip();
  const paths = (await mirror.listFiles(tip))
    .filter(({ bytes }) => bytes < 1024 * 1024)
    .map(({ path }) => path);
  const overview = [
    ...paths.filter((path) => /^readme(\.\w+)?$/i.test(path)).slice(0, 1),
    ...manifestPaths(paths).slice(0, MANIFESTS),
  ];
  const matches = (await relevantFiles(mirror, tip, request, MATCHES + overview.length))
    .filter((path) => !overview.includes(path))
    .slice(0, MATCHES);
  const texts = await mirror.readFiles(tip, [...overview, ...matches]);
  const excerpts = (wanted: string[], room: number): Excerpt[] =>
    wanted.flatMap((path) => {
      const text = texts.get(path);
      return text === undefined || text.includes('\0')
        ? []
        : [{ path, text: clip(text, Math.floor(room / wanted.length)) }];
    });
  return {
    tree: shallowest(paths, budget / 4),
    overview: excerpts(overview, budget / 4),
    matches: excerpts(matches, budget / 2),
  };
}

/** As many paths as fit, the shallow ones first. */
function shallowest(paths: string[], room: number): string[] {
  const byDepth = paths
    .map((path) => ({ path, depth: path.split('/').length }))
    .sort((a, b) => a.depth - b.depth);
  let used = 0;
  return byDepth
    .filter(({ path }) => (used += path.length + 1) <= room)
    .map(({ path }) => path)
    .sort();
}
