import { existsSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, resolve } from 'node:path';
import { Refusal } from '@cadre/domain';
import { existing, isInside, outermost, realHome } from './host-paths.js';
import type { Confinement } from './isolation.js';
import { installationOf, toolchains } from './toolchains.js';

/** What a process may read of the host. A later rule outranks an earlier one. */
export interface View {
  readonly rules: readonly { readonly path: string; readonly visible: boolean }[];
  /** Names that lead to something visible through a link that is not. */
  readonly aliases: ReadonlyMap<string, string>;
}

export function viewOf(
  confinement: Pick<Confinement, 'command' | 'mounts' | 'hidden'>,
  systemFolders: readonly string[],
): View {
  const missing = confinement.mounts.find((path) => !existsSync(path));
  if (missing) throw new Refusal('not_found', `${missing} does not exist: take it out of mounts`);

  const home = realHome();
  const hidden = outermost(existing(confinement.hidden));
  const isHidden = (path: string): boolean => hidden.some((each) => isInside(path, each));
  const guarded = [home, ...existing(['/tmp', tmpdir()]), ...hidden];
  const files = namedFiles(confinement.command);
  const besideFiles = existing(files)
    .flatMap((file) => [file, dirname(file), ...installationOf(dirname(file))])
    .filter((path) => !guarded.some((each) => isInside(each, path)));

  const system = outermost(existing(systemFolders));
  const homeInSystem = system.some((folder) => folder !== home && isInside(home, folder));
  const inSystem = (path: string): boolean =>
    system.some((folder) => isInside(path, folder)) && !(homeInSystem && isInside(path, home));
  const extra = outermost(
    [...toolchains().folders, ...existing(confinement.mounts), ...besideFiles].filter(
      (path) => !isHidden(path) && !inSystem(path),
    ),
  );
  const isShown = (path: string): boolean =>
    inSystem(path) || extra.some((folder) => isInside(path, folder));

  const named = [...systemFolders, ...confinement.mounts, ...files].map((path) => resolve(path));
  const aliases = outermost(named.filter((path) => existsSync(path) && !isShown(path)))
    .map((path) => [path, realpathSync.native(path)] as const)
    .filter(([, target]) => isShown(target));
  return {
    rules: [
      ...system.map((path) => ({ path, visible: true })),
      ...(homeInSystem && existsSync(home) ? [{ path: home, visible: false }] : []),
      ...extra.map((path) => ({ path, visible: true })),
      ...hidden.filter(isShown).map((path) => ({ path, visible: false })),
    ],
    aliases: new Map(aliases),
  };
}

/** A shell's `-c` text opens nothing up, since a model may have written it. */
function namedFiles(command: readonly string[]): string[] {
  return command.filter(
    (word, at) =>
      isAbsolute(word) && command[at - 1] !== '-c' && existsSync(word) && statSync(word).isFile(),
  );
}
