import { writeFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { type Timestamp, timestampDate } from '@bufbuild/protobuf/wkt';
import { mayCall, Refusal } from '@cadre/domain';
import type { Api } from '../api/api.js';
import { findServer } from '../api/server-address.js';
import type { Session } from '../session.js';
import type { LocalStack } from '../stack/local-stack.js';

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

/**
 * What to tell whoever started a server about its console. Away from a screen that ends up in a
 * log, so the link then leads through a page that only this user can read.
 */
export async function consoleNote(
  { url, api }: LocalStack,
  { terminal, state }: Session,
): Promise<string> {
  const link = await consoleLink(api, url, true);
  const page = state.path('console.html');
  await writeFile(page, `<meta http-equiv="refresh" content="0; url=${link.url}">\n`, {
    mode: 0o600,
  });
  const shown = terminal.hasScreen ? link.url : pathToFileURL(page).href;
  return `Console: ${shown}\nThe link signs you in for a week; \`cadre console\` prints a new one.`;
}

/**
 * A link that signs the caller in with a token made for it, and never with the caller's own.
 * One that others might come to read expires sooner.
 */
async function consoleLink(api: Api, url: string, isPrivate: boolean): Promise<Link> {
  const { user, role, groups } = await api.workspaces.getWorkspace({});
  if (!mayCall(role, 'createToken')) return { url: `${url}/` };
  const seconds = isPrivate ? 7n * 24n * HOUR_SECONDS : HOUR_SECONDS;
  const { token, expires } = await api.workspaces.createToken({
    user,
    role,
    groups,
    expiry: { case: 'lifetime', value: { seconds } },
  });
  return { url: `${url}/#token=${token}`, expires };
}
