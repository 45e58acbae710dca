import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** The real paths of those that exist. */
export function existing(paths: readonly string[]): string[] {
  return paths.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
}

export function realHome(): string {
  return existing([homedir()])[0] ?? homedir();
}

/** Drops each path that lies inside another. */
export function outermost(paths: readonly string[]): string[] {
  const kept: string[] = [];
  for (const path of [...paths].sort((a, b) => a.length - b.length)) {
    if (!kept.some((folder) => isInside(path, folder))) kept.push(path);
  }
  return kept;
}
