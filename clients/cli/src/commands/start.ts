import { Argument, type Command } from 'commander';
import { SERVICE_NAMES, type ServiceName } from '@cadre/domain';
import { asBadConfig } from '../exit-status.js';
import type { Session } from '../session.js';
import type { Ports } from '../stack/local-stack.js';
import { initView } from '../views/workspace.js';
import { port } from './arguments.js';

export function addStartCommands(program: Command, session: Session): void {
  program
    .command('try')
    .description('run one real request on a sample repository, with the local model')
    .action(async () => (await import('./try.js')).tryCadre(session));

  program
    .command('init [repo...]')
    .description('write cadre.yaml and a team that fits these repositories')
    .option('--runtime <name>', "the team's runtime (default: forge)")
    .action(async (repos: string[], { runtime }: { runtime?: string }) => {
      const { initWorkspace } = await import('@cadre/config');
      const { dir, localUser: user, options } = session;
      const up = options.dir ? `cadre up --dir ${shellWord(options.dir)}` : 'cadre up';
      session.terminal.show(
        initView(up),
        await initWorkspace({ dir, repos, runtime, user }).catch(asBadConfig),
      );
    });

  program
    .command('up')
    .description('run everything on this machine, in the foreground')
    .option('--port <number>', 'the HTTP port; 0 picks a free one', port, 7420)
    .option(
      '--grpc-port <number>',
      'the gRPC port (default: 7421, or a free one with --port)',
      port,
    )
    .action(async (options: Omit<Ports, 'grpcPort'> & Partial<Ports>, command: Command) => {
      const isDefault = command.getOptionValueSource('port') === 'default';
      const ports = { grpcPort: isDefault ? 7421 : 0, ...options };
      await (await import('./up.js')).up(session, ports);
    });

  program
    .command('console')
    .description('print a link that signs you in to the web console')
    .action(async () => (await import('./console.js')).printConsoleLink(session));

  program
    .command('serve')
    .addArgument(new Argument('<service>', 'the service to run').choices(SERVICE_NAMES))
    .description('run one service, configured by CADRE_* variables')
    .action(async (name: ServiceName) => (await import('./serve.js')).serve(session, name));

  program
    .command('migrate')
    .description('make the streams, buckets and tables that the services use')
    .option('--check', 'change nothing, and fail if a stream is missing')
    .option('--wait', 'keep trying while a store is away')
    .action(async (options: { check?: boolean; wait?: boolean }) =>
      (await import('./migrate.js')).migrate(session, options),
    );
}

function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
