import { Delivery, HostType, type GitHost, type Plain, type Source } from '@cadre/contracts';

export const DEFAULT_POLL_INTERVAL_MS = 30_000;

/** A repository's URL, taken apart. */
export interface RepositoryAddress {
  /** `https`, `ssh` and so on. */
  readonly scheme: string;
  /** With the port of an HTTP server, unless it is the usual one. */
  readonly server: string;
  /** `OWNER/NAME`, on most hosts. */
  readonly path: string;
}

type Delivered = Pick<Plain<Source>, 'repo' | 'delivery'>;

const SCP_FORM = /^(?:[^/:]*@)?([^/:]+):(?!\/\/)(.+)$/;

/** Undefined for a path on this machine. It reads a URL as git is given it, so a credential goes to no other host. */
export function addressOf(repo: string): RepositoryAddress | undefined {
  const url = URL.parse(repo.replace(SCP_FORM, 'ssh://$1/$2'));
  if (!url?.hostname) return undefined;
  const scheme = url.protocol.slice(0, -1);
  return {
    scheme,
    server: scheme.startsWith('http') ? url.host : url.hostname.toLowerCase(),
    path: url.pathname
      .split('/')
      .filter(Boolean)
      .join('/')
      .replace(/\.git$/, ''),
  };
}

/** Where GitHub serves the API of a host with this name. */
export function usualApiUrl(name: string): string {
  return isGitHubCloud(name) ? `https://api.${name}` : `https://${name}/api/v3`;
}

function isGitHubCloud(name: string): boolean {
  return name === 'github.com' || name.endsWith('.ghe.com');
}

/** The host of a repository that GitHub itself serves, which needs no entry in the config. */
export function knownHostOf(repo: string): Plain<GitHost> | undefined {
  const name = addressOf(repo)?.server ?? '';
  if (!isGitHubCloud(name)) return undefined;
  return {
    name,
    type: HostType.GITHUB,
    apiUrl: usualApiUrl(name),
    tokenEnv: 'GITHUB_TOKEN',
    readTokenEnv: '',
    caFile: '',
    pollIntervalMs: DEFAULT_POLL_INTERVAL_MS,
  };
}

/** The host whose credentials serve a source. With none, git uses its own. */
export function hostOf(
  { repo, delivery }: Delivered,
  hosts: readonly Plain<GitHost>[],
): Plain<GitHost> | undefined {
  const { scheme, server } = addressOf(repo) ?? {};
  const named =
    hosts.find(({ name }) => name === server) ??
    // An ssh URL does not say on which port the host speaks HTTP.
    hosts.find(({ name }) => scheme === 'ssh' && name.replace(/:\d+$/, '') === server);
  return named ?? (delivery === Delivery.PULL_REQUEST ? knownHostOf(repo) : undefined);
}

/** The variables that hold the hosts' credentials. */
export function hostSecrets({
  sources,
  hosts,
}: {
  readonly sources: readonly Delivered[];
  readonly hosts: readonly Plain<GitHost>[];
}): string[] {
  return [...hosts, ...sources.flatMap((source) => hostOf(source, hosts) ?? [])].flatMap(
    secretsOfHost,
  );
}

export function secretsOfHost({ tokenEnv, readTokenEnv, app }: Plain<GitHost>): string[] {
  return [tokenEnv, readTokenEnv, app?.privateKeyEnv ?? ''].filter(Boolean);
}
