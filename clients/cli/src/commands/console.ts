import { type Timestamp, timestampDate } from '@bufbuild/protobuf/wkt';
import { mayCall, Refusal } from '@cadre/domain';
import type { Api } from '../api/api.js';
import { findServer } from '../api/server-address.js';
import type { Session } from '../session.js';
import type { LocalStack } from '../stack/local-stack.js';
import type { Terminal } from '../terminal/terminal.js';

const HOUR_SECONDS = 3600n;

interface Link {
  url: string;
  /** Absent when the link holds no token. */
  expires?: Timestamp | undefined;
}

/** `cadre console`. */
export async function printConsoleLink(session: Session): Promise<void> {
  const { address } = await findServer(session.state, session.env);
  const local = await session.state.server();
  const url = address === local?.grpc ? local.url : address;
  if (!/^https?:\/\//.test(url))
    throw new Refusal('invalid', `${address} is a gRPC port: set CADRE_URL to the gateway's URL`);
  const link = await consoleLink(await session.api(), url, !session.terminal.isPiped);
  const expires = link.expires ? timestampDate(link.expires).toISOString() : null;
  session.terminal.confirm(link.url, { url: link.url, expires });
}

/** What to tell whoever started a server about its console. */
export async function consoleNote({ url, api }: LocalStack, terminal: Terminal): Promise<string> {
  const link = await consoleLink(api, url, terminal.hasScreen);
  const lasts = terminal.hasScreen ? 'a week' : 'an hour';
  return `Console: ${link.url}\nThe link signs you in for ${lasts}; \`cadre console\` prints a new one.`;
}

/**
 * A link that signs the caller in with a token made for it, and never with the caller's own.
 * What is not printed on a screen may end up in a log, so it expires sooner.
 */
async function consoleLink(api: Api, url: string, isOnScreen: boolean): Promise<Link> {
  const { user, role, groups } = await api.workspaces.getWorkspace({});
  if (!mayCall(role, 'createToken')) return { url: `${url}/` };
  const seconds = isOnScreen ? 7n * 24n * HOUR_SECONDS : HOUR_SECONDS;
  const { token, expires } = await api.workspaces.createToken({
    user,
    role,
    groups,
    expiry: { case: 'lifetime', value: { seconds } },
  });
  return { url: `${url}/#token=${token}`, expires };
}
