import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { existing, isInside, outermost, realHome } from './host-paths.js';

export interface Toolchains {
  /** The folders of the server's PATH, with links resolved. */
  readonly path: readonly string[];
  /** What must be readable for the programs there to work. */
  readonly folders: readonly string[];
  /** Where version managers are, which they would otherwise look for in the scratch home. */
  readonly env: Readonly<Record<string, string>>;
}

/** A folder above `bin` or `shims` that holds one of these is a toolchain as a whole. */
const INSTALLATION_MARKERS = [
  ...['lib/node_modules', 'include/node', 'pyvenv.cfg', 'conda-meta', 'lib/rustlib', 'pkg/tool'],
  ...['lib/jvm.cfg', 'bin/m2.conf', 'bin/cache/dart-sdk', 'Cellar', 'shims', 'tools/image'],
];

/** For a manager's folder on PATH: the variable that names its data, and where that is by default. */
const MANAGERS = [
  { onPath: /\/\.?cargo\/bin$/, variable: 'RUSTUP_HOME', folder: '.rustup' },
  { onPath: /\/\.?pyenv\//, variable: 'PYENV_ROOT', folder: '.pyenv' },
  { onPath: /\/\.?rbenv\//, variable: 'RBENV_ROOT', folder: '.rbenv' },
  { onPath: /\/\.?asdf\//, variable: 'ASDF_DATA_DIR', folder: '.asdf' },
  { onPath: /\/\.?volta\//, variable: 'VOLTA_HOME', folder: '.volta' },
  { onPath: /\/mise\//, variable: 'MISE_DATA_DIR', folder: '.local/share/mise' },
];

let last: { key: string; found: Toolchains } | undefined;

export function toolchains(): Toolchains {
  const key = `${realHome()}\0${process.env.PATH ?? ''}`;
  if (last?.key !== key) last = { key, found: findToolchains() };
  return last.found;
}

/** What the programs in `bin` need. Its parent may be a project, or hold credentials as `.cargo` does. */
export function installationOf(bin: string): string[] {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(bin)?.[0];
  if (packages) return [packages];
  if (!/^(s?bin|shims|condabin)$/.test(basename(bin))) return [];
  const prefix = dirname(bin);
  const home = realHome();
  if (isInside(home, prefix)) return [bin];
  const marked = INSTALLATION_MARKERS.some((marker) => existsSync(join(prefix, marker)));
  if (marked && prefix !== join(home, '.local')) return [prefix];
  return [bin, ...existing(['lib', 'lib64', 'libexec'].map((name) => join(prefix, name)))];
}

function findToolchains(): Toolchains {
  const home = realHome();
  const named = (process.env.PATH ?? '').split(delimiter).filter((dir) => isAbsolute(dir));
  const path = [...new Set(existing(named))];
  const env: Record<string, string> = {};
  const inUse = MANAGERS.filter(({ onPath }) => path.some((dir) => onPath.test(dir)));
  const homes = [
    ...inUse.map(({ variable, folder }) => [variable, join(home, folder)]),
    ...['JAVA_HOME', 'GOROOT', 'DOTNET_ROOT'].map((variable) => [variable, '']),
  ];
  for (const [variable = '', fallback = ''] of homes) {
    const [folder] = existing([process.env[variable] ?? fallback]);
    if (folder) env[variable] = folder;
  }

  const programs = [...existing([process.execPath]), ...path.flatMap(linkedPrograms)];
  const bins = new Set([...path, ...programs.map((program) => dirname(program))]);
  const all = [...path, ...programs, ...[...bins].flatMap(installationOf), ...Object.values(env)];
  return { path, env, folders: outermost(all.filter((folder) => !isInside(home, folder))) };
}

/** Installers such as pipx put only links on PATH. */
function linkedPrograms(bin: string): string[] {
  if (/^(\/usr)?\/s?bin$/.test(bin)) return [];
  try {
    const links = readdirSync(bin, { withFileTypes: true }).filter((each) => each.isSymbolicLink());
    return existing(links.map(({ name }) => join(bin, name))).filter((target) =>
      statSync(target).isFile(),
    );
  } catch {
    // What the server cannot list, a step cannot run from either.
    return [];
  }
}
