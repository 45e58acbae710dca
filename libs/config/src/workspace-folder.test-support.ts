import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { loadWorkspaceFolder } from './index.js';

export const root = await realpath(await mkdtemp(join(tmpdir(), 'cadre-config-')));
afterAll(() => rm(root, { recursive: true }));

export const SETTINGS = `workspace: acme
approvers: [dana]
runtimes:
  forge: { type: forge }
sources:
  api:
    repo: ../api
`;
export const card = (header: string, body = '') => `---\n${header}\nruntime: forge\n---\n${body}`;
export const FILES = { 'cadre.yaml': SETTINGS, 'team/ceo.md': card('role: ceo') };

export async function folder(files: Record<string, string | Buffer>) {
  const dir = await mkdtemp(join(root, 'w'));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(dir, name)), { recursive: true });
    await writeFile(join(dir, name), content);
  }
  return dir;
}

export const load = async (changes = {}) =>
  loadWorkspaceFolder(await folder({ ...FILES, ...changes }));
