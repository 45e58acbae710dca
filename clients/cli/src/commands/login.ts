import { messageOf, Refusal } from '@cadre/domain';
import type { Command } from 'commander';
import type { Api } from '../api/api.js';
import { findServer, tidyAddress } from '../api/server-address.js';
import { Logins } from '../login/logins.js';
import type { Session } from '../session.js';
import { normal, yellow } from '../terminal/style.js';
import { callerView } from '../views/access.js';
import { port } from './arguments.js';

interface LoginOptions {
  device?: boolean;
  port?: number;
}

export function addLoginCommands(program: Command, session: Session): void {
  program
    .command('login [url]')
    .description("sign in to a server with your company's account")
    .option('--device', 'sign in on another device, where this machine has no browser')
    .option('--port <number>', 'where the browser comes back to (default: a free port)', port)
    .action((url: string | undefined, options: LoginOptions) => logIn(session, url, options));
  program
    .command('logout [url]')
    .description('end a login')
    .action((url: string | undefined) => logOut(session, url));
  program
    .command('whoami')
    .description('show who you are to the server, and your roles')
    .action(async () => {
      session.terminal.show(callerView, await (await session.api('')).accounts.listWorkspaces({}));
    });
}

async function logIn(
  { env, state, terminal, namedWorkspace }: Session,
  url: string | undefined,
  { device, port = 0 }: LoginOptions,
): Promise<void> {
  const address =
    tidyAddress(url ?? env.CADRE_URL) ??
    (await state.server())?.url ??
    (await findServer(state, env)).address;
  const { Api } = await import('../api/api.js');
  const accountsAs = (token: string): Api['accounts'] =>
    new Api({ workspace: '', target: () => Promise.resolve({ address, token }) }).accounts;
  const { oidc, issuer, clientId, scopes } = await accountsAs('').getSignIn({});
  if (!oidc)
    throw new Refusal(
      'wrong_state',
      `${address} has no single sign-on; set CADRE_URL, and CADRE_TOKEN to a token from its admin`,
    );

  const { connect } = await import('../login/provider-client.js');
  const { inBrowser, onAnotherDevice } = await import('../login/flows.js');
  const say = (text: string): void => terminal.note(normal, text);
  const flow = { client: await connect({ issuer, clientId }), scopes, say };
  const browser = env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  const credentials = await (device ? onAnotherDevice(flow) : inBrowser(flow, { port, browser }));

  const caller = await accountsAs(credentials.idToken).listWorkspaces({});
  const [only, ...others] = caller.workspaces.filter(({ archived }) => !archived);
  const workspace = namedWorkspace ?? (others.length === 0 ? only?.name : undefined);
  await new Logins(env).add({ address, issuer, clientId, workspace, ...credentials });
  terminal.show(callerView, caller);

  if (env.CADRE_TOKEN) terminal.note(yellow, 'CADRE_TOKEN is set, and is used in its place.');
  else if (!env.CADRE_URL && (await state.token()))
    terminal.note(
      yellow,
      `This folder has a server of its own. To use the login here, set CADRE_URL=${address}`,
    );
}

async function logOut({ env, terminal }: Session, url: string | undefined): Promise<void> {
  const logins = new Logins(env);
  const login = await logins.find(tidyAddress(url ?? env.CADRE_URL));
  if (!login) {
    terminal.confirm('There is no login to end.', { address: null });
    return;
  }
  await logins.remove(login);
  const { revoke } = await import('../login/provider-client.js');
  await revoke(login).catch((error: unknown) =>
    terminal.note(yellow, `The provider was not told: ${messageOf(error)}`),
  );
  terminal.confirm(`Signed out of ${login.address}.`, { address: login.address });
}
