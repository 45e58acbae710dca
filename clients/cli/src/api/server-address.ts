import { Refusal } from '@cadre/domain';
import type { StateFolder } from '../state-folder.js';

/** Where to call, and as whom. */
export interface Target {
  /** A URL, or the `HOST:PORT` of the gRPC listener. */
  address: string;
  token: string;
}

/** From `CADRE_URL` and `CADRE_TOKEN`, else from what `cadre up` left in the state folder. */
export async function findTarget(state: StateFolder, env: NodeJS.ProcessEnv): Promise<Target> {
  const local = await state.server();
  const given = env.CADRE_URL?.trim().replace(/\/+$/, '');
  const isLocal = local && (!given || [local.url, local.grpc].includes(given));

  const address = isLocal ? local.grpc : given;
  if (!address) {
    const remedy = 'start one with `cadre up`, or set CADRE_URL and CADRE_TOKEN';
    throw new Refusal('unavailable', `no server is running for this folder: ${remedy}`);
  }
  // The local token is never shown to another server.
  const token = env.CADRE_TOKEN?.trim() || (isLocal && (await state.token()));
  if (!token) throw new Refusal('unauthenticated', `set CADRE_TOKEN to a token for ${address}`);
  if (!/^[\x21-\x7e]+$/.test(token)) {
    throw new Refusal('unauthenticated', 'CADRE_TOKEN has characters that no token has');
  }
  return { address, token };
}
