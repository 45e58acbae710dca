import { nameOf, SourceRole, type Plain, type Source, type SourceFindings } from '@cadre/contracts';
import { classifySource, LIMITS, manifestPaths, type SourceTree } from '@cadre/domain';
import type { Mirror } from '@cadre/git';
import { execa } from 'execa';
import { isAbsolute, join } from 'node:path';

type Inspected = Pick<Plain<Source>, 'name' | 'repo' | 'role'>;

/** A source's identity, branch and role, from the tip of its target branch. */
export async function inspectSource(
  source: Inspected,
  mirror: Mirror,
): Promise<Plain<SourceFindings>> {
  const { name, repo, role } = source;
  const found = { name, identity: mirror.identity, branch: mirror.branch };
  if (role !== SourceRole.UNSPECIFIED) {
    return { ...found, role, evidence: [`the config says role: ${nameOf(SourceRole, role)}`] };
  }
  const [tree, remote] = await Promise.all([readTree(mirror), originOf(repo)]);
  return { ...found, ...classifySource({ name, repo, remote, ...tree }) };
}

export async function readTree(mirror: Mirror): Promise<SourceTree> {
  const tip = await mirror.tip();
  const files = await mirror.listFiles(tip);
  const readable = files.filter(({ bytes }) => bytes <= LIMITS['config file'].max);
  const manifests = await mirror.readFiles(tip, manifestPaths(readable.map(({ path }) => path)));
  return { paths: files.map(({ path }) => path), manifests };
}

/** Where a local clone came from. Empty for anything else. */
async function originOf(repo: string): Promise<string> {
  if (!isAbsolute(repo)) return '';
  const file = join(repo, '.git', 'config');
  const { stdout } = await execa('git', ['config', '--file', file, '--get', 'remote.origin.url'], {
    reject: false,
  });
  return stdout;
}
