import { Refusal } from '@cadre/domain';
import { Logins, type Login } from '../login/logins.js';
import type { StateFolder } from '../state-folder.js';

/** Where to call, and as whom. */
export interface Target {
  /** A URL, or the `HOST:PORT` of the gRPC listener. */
  address: string;
  token: string;
  /** A local server's certificate, which is trusted for it whatever name it bears. */
  certificateFile?: string | undefined;
}

/** A server, with the one credential that goes to it, if there is any. */
interface Server extends Omit<Target, 'token'> {
  token?: string | undefined;
  login?: Login;
}

export function tidyAddress(address: string | undefined): string | undefined {
  return address?.trim().replace(/\/+$/, '') || undefined;
}

/** From `CADRE_URL` and `CADRE_TOKEN`, else from what `cadre up` left in the state folder, else from `cadre login`. */
export async function findServer(state: StateFolder, env: NodeJS.ProcessEnv): Promise<Server> {
  const [local, ownToken] = await Promise.all([state.server(), state.token()]);
  const given = tidyAddress(env.CADRE_URL);
  const token = env.CADRE_TOKEN?.trim() || undefined;

  // A folder whose own server is down must not turn to the company's.
  const usesLogin = !token && (given || !ownToken);
  const login = usesLogin ? await new Logins(env).find(given) : undefined;
  if (login) return { address: login.address, login };

  // The local token is never shown to another server.
  if (local && (!given || [local.url, local.grpc].includes(given)))
    return {
      address: local.grpc,
      token: token ?? ownToken,
      certificateFile: local.certificateFile,
    };
  if (given) return { address: given, token };
  const remedy =
    'start one with `cadre up`, run `cadre login URL`, or set CADRE_URL and CADRE_TOKEN';
  throw new Refusal('unavailable', `no server is running for this folder: ${remedy}`);
}

export async function findTarget(state: StateFolder, env: NodeJS.ProcessEnv): Promise<Target> {
  const { address, token, login, certificateFile } = await findServer(state, env);
  if (login) return { address, token: await new Logins(env).bearerOf(login) };
  if (!token)
    throw new Refusal(
      'unauthenticated',
      `set CADRE_TOKEN to a token for ${address}, or run: cadre login`,
    );
  if (!/^[\x21-\x7e]+$/.test(token)) {
    throw new Refusal('unauthenticated', 'CADRE_TOKEN has characters that no token has');
  }
  return { address, token, certificateFile };
}
