import { durationFromMs } from '@bufbuild/protobuf/wkt';
import { TokenState, AccessRole, type CreateTokenRequest } from '@cadre/contracts';
import { InvalidArgumentError, type Command } from 'commander';
import ms from 'ms';
import { everyPage } from '../api/pages.js';
import type { Session } from '../session.js';
import { newTokenView, tokensView } from '../views/access.js';
import { choice, repeated } from './arguments.js';

interface TokenOptions {
  role: AccessRole;
  group?: string[];
  expires?: CreateTokenRequest['expiry'];
}

export function addTokenCommands(program: Command, session: Session): void {
  const token = program.command('token').description('make, list and revoke tokens');
  token
    .command('create <user>')
    .description('make a token for a person or a service')
    .addOption(choice('--role <role>', 'what it may do', AccessRole).makeOptionMandatory())
    .addOption(repeated('--group <name>', 'a group that the user is in'))
    .option(
      '--expires <time>',
      'how long it lasts, such as 12h or 30d, or never (default: 90d)',
      expiryOf,
    )
    .action(async (user: string, { role, group: groups, expires: expiry }: TokenOptions) => {
      const { workspaces } = await session.api();
      session.terminal.show(
        newTokenView,
        await workspaces.createToken({ user, role, groups, expiry }),
      );
    });
  token
    .command('list')
    .description('list the tokens that work')
    .option('--all', 'expired and revoked ones too')
    .action(async ({ all }: { all?: boolean }) => {
      const { workspaces } = await session.api();
      const pages = await everyPage((pageToken) => workspaces.listTokens({ pageToken }));
      const tokens = pages.flatMap((page) => page.tokens);
      session.terminal.show(
        tokensView,
        all ? tokens : tokens.filter(({ state }) => state === TokenState.ACTIVE),
      );
    });
  token
    .command('revoke <id>')
    .description('stop a token from working')
    .action(async (id: string) => {
      await (await session.api()).workspaces.revokeToken({ id });
      session.terminal.confirm(`Revoked ${id}.`, { id, revoked: true });
    });
}

function expiryOf(text: string): CreateTokenRequest['expiry'] {
  if (text.toLowerCase() === 'never') return { case: 'neverExpires', value: true };
  // `6M` could be months as well as minutes.
  if (!/^\d{1,6} ?([SsmHhDdWwYy]|(hour|day|week|year)s?)$/.test(text))
    throw new InvalidArgumentError('Write a time with its unit (s, m, h, d, w or y), or never.');
  return { case: 'lifetime', value: durationFromMs(ms(text as ms.StringValue)) };
}
