import type { Server } from 'node:net';
import { listenOnLoopback, loopbackUrl } from './step-server.js';

/** The folders of a job. */
export interface Places {
  readonly work: string;
  readonly home: string;
  readonly tmp: string;
  readonly cache: string;
  /** The mirror's git objects, read-only. Absent without a checkout. */
  readonly objects?: string;
}

/** The same in every job, so that what set-up writes holds in any checkout. */
export const INSIDE = {
  work: '/cadre/work',
  home: '/cadre/home',
  tmp: '/tmp',
  cache: '/cadre/cache',
  objects: '/cadre/objects',
} satisfies Places;

export type Variables = Readonly<Record<string, string>>;

/** One process to be confined. */
export interface Confinement {
  readonly command: readonly string[];
  readonly env: Variables;
  readonly places: Places;
  /** Paths to show read-only, beside the system and the toolchains. */
  readonly mounts: readonly string[];
  readonly hidden: readonly string[];
  readonly network: readonly string[];
  /** Cadre's own servers, as URLs. No entry of `network` opens them. */
  readonly closed?: readonly string[];
  /** To be made reachable, with its address in the variable. */
  readonly served?: { readonly variable: string; readonly server: Server } | undefined;
}

/** How to start a confined process. Disposing of it closes what it needed while it ran. */
export interface Launch extends AsyncDisposable {
  readonly argv: readonly string[];
  readonly env: Variables;
  readonly cwd: string;
  /** The variables that the command itself gets. */
  readonly seen: Variables;
  /** For the process to read from descriptor 4, which keeps it off the command line. */
  readonly privateInput?: string;
  /** Whether the whole tree dies with its first process. If not, strays are looked for. */
  readonly contained: boolean;
  /** Kills the strays, where there is a sure way to. */
  readonly killAll?: () => Promise<void>;
}

/** One operating system's way to confine a process. */
export interface Isolation {
  /** Where a process sees its job's folders. */
  inside(places: Places): Places;
  launch(confinement: Confinement): Promise<Launch>;
  /** The start of a command line that shows one of Cadre's own programs only the system and these folders. */
  enclose(folders: readonly string[]): string[];
}

const ANNOUNCE = `case $1 in */*) [ -f "$1" ] && [ -x "$1" ] ;; *) command -v -- "$1" >/dev/null ;; esac ||
{ printf '%s: no such program; install it, or name its folder in mounts\\n' "$1" >&2; exit 127; }
echo >&3; exec "$@" 3>&- 4>&-`;

/** Says on descriptor 3 that the command starts, which tells its failures from the sandbox's. */
export function announced(command: readonly string[], preamble = ''): string[] {
  return ['/bin/sh', '-c', `${preamble}\n${ANNOUNCE}`, 'cadre', ...command];
}

export const noIsolation: Isolation = {
  inside: (places) => places,
  enclose: () => [],
  async launch({ command, places, served, ...confinement }) {
    const env = { ...confinement.env };
    if (served) env[served.variable] = loopbackUrl(await listenOnLoopback(served.server));
    return {
      argv: announced(command),
      env,
      seen: env,
      cwd: places.work,
      contained: false,
      [Symbol.asyncDispose]: () => Promise.resolve(),
    };
  },
};
