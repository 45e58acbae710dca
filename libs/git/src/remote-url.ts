import { unescape } from 'node:querystring';
import { Refusal } from '@cadre/domain';

export type Need = 'read' | 'write';

export interface Login {
  readonly username: string;
  readonly password: string;
}

/** What a source's entry under `hosts` gives git. It is asked each time, since tokens expire. */
export interface HostAccess {
  login(need: Need): Promise<Login | undefined>;
  caFile(): Promise<string | undefined>;
  /** The variable that would let it fetch, when this process has none. */
  unsetVariable(): string;
}

export interface Remote {
  readonly identity: string;
  /** Holds no credential, so it may be shown and put on a command line. */
  readonly url: string;
  readonly login?: Login;
  readonly access?: HostAccess | undefined;
}

const SCP_LIKE = /^(?:([\w.+-]+)@)?(\w[\w.-]*|\[[\da-f:]+\]):(?!:|\/\/)([^@]+)$/i;
const IGNORES_CASE = new Set(['github.com', 'gitlab.com', 'bitbucket.org']);

export function parseRemote(repo: string): Remote {
  const [, , host, path] = SCP_LIKE.exec(repo) ?? [];
  if (host && path) return { identity: identityOf(host, path), url: repo };

  const url = URL.canParse(repo) ? new URL(repo) : undefined;
  if (!url?.hostname || !/^(https?|ssh|git\+ssh|git):$/.test(url.protocol) || url.search) {
    // It is not repeated, because there is no telling which part of it is a password.
    throw new Refusal('invalid', 'repo must be an absolute path, or an https, ssh or git URL');
  }
  const overSsh = url.protocol.endsWith('ssh:');
  const login = { username: unescape(url.username), password: unescape(url.password) };
  url.password = '';
  if (!overSsh) url.username = '';
  return {
    // One server has different ports for ssh and https, so ssh's tells nothing apart.
    identity: identityOf(overSsh ? url.hostname : url.host, unescape(url.pathname)),
    url: url.href,
    ...(!overSsh && (login.username || login.password) ? { login } : {}),
  };
}

function identityOf(host: string, path: string): string {
  const server = host.toLowerCase();
  const name = path
    .split('/')
    .filter(Boolean)
    .join('/')
    .replace(/\/?\.git$/, '');
  return `${server}/${IGNORES_CASE.has(server) ? name.toLowerCase() : name}`;
}
