import { resolve } from 'node:path';
import type { WorkspaceSummary } from '@cadre/contracts';
import type { Granted } from '@cadre/domain';
import type { Command } from 'commander';
import type { Api } from '../api/api.js';
import type { Session } from '../session.js';
import { workspacesView, workspaceView } from '../views/access.js';
import { repeated, wholeNumber } from './arguments.js';

interface Options {
  secret?: string[];
  repo?: string[];
  path?: string[];
  host?: string[];
  image?: string[];
  unsandboxed?: boolean;
  maxRuns?: number;
  undo?: boolean;
}

type Change = (
  accounts: Api['accounts'],
  options: Options,
) => Promise<{ workspace?: WorkspaceSummary }>;

export function addWorkspacesCommands(program: Command, session: Session): void {
  const group = program.command('workspace').description("manage a server's workspaces");
  const command = (name: string, description: string, change: Change): Command =>
    group
      .command(`${name} <name>`)
      .description(description)
      .action(async (named: string, options: Options) => {
        const { workspace } = await change((await session.api(named)).accounts, options);
        if (workspace) session.terminal.show(workspaceView, workspace);
      });

  group
    .command('list')
    .description('list the workspaces in which you have a role')
    .action(async () => {
      const { workspaces } = await (await session.api('')).accounts.listWorkspaces({});
      session.terminal.show(workspacesView, workspaces);
    });
  const create = command('create', 'make a workspace', (accounts, options) =>
    accounts.createWorkspace({ grants: grantsOf(options), maxRuns: options.maxRuns }),
  );
  const update = command('update', 'grant it more, or set its share', (accounts, options) =>
    accounts.updateWorkspace({ grant: grantsOf(options), maxRuns: options.maxRuns }),
  );
  const withdraw = command('withdraw', 'take grants away from it', (accounts, options) =>
    accounts.updateWorkspace({ withdraw: grantsOf(options) }),
  );
  command('archive', 'make it read-only', (accounts, { undo }) =>
    accounts.archiveWorkspace({ undo }),
  ).option('--undo', 'open it again');

  for (const each of [create, update, withdraw]) {
    each
      .addOption(repeated('--secret <name>', "a variable of the server's"))
      .addOption(repeated('--repo <repo>', "a source's path or URL, or a hub model"))
      .addOption(repeated('--path <path>', 'a file or folder on the server'))
      .addOption(repeated('--host <host>', 'a host to call'))
      .addOption(repeated('--image <image>', 'a container image'))
      .option('--unsandboxed', '`sandbox: none`, which gives it all that the server has');
  }
  for (const each of [create, update])
    each.option(
      '--max-runs <number>',
      'the most runs at once on each worker; 0 for no cap',
      wholeNumber(0),
    );
}

/** Undefined when no flag names any. */
function grantsOf({
  secret,
  repo,
  path,
  host,
  image,
  unsandboxed,
}: Options): Partial<Granted> | undefined {
  if (!(secret ?? repo ?? path ?? host ?? image ?? unsandboxed)) return undefined;
  // A config spells its paths so.
  const absolute = (name: string): string => (/^[./]/.test(name) ? resolve(name) : name);
  return {
    secrets: secret,
    repos: repo?.map(absolute),
    paths: path?.map(absolute),
    hosts: host,
    images: image,
    unsandboxed,
  };
}
