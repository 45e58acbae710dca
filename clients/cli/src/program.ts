import { Command, CommanderError } from 'commander';
import { messageOf } from '@cadre/domain';
import { addCommands } from './command-tree.js';
import { EXIT, type ExitStatus, exitStatusOf } from './exit-status.js';
import { type GlobalOptions, Session } from './session.js';
import { oneLine } from './terminal/plain-text.js';
import { red } from './terminal/style.js';
import { type Stream, Terminal } from './terminal/terminal.js';

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  stdout: Stream;
  stderr: Stream;
}

// The bundler fills this in.
declare const BUILT_VERSION: string | undefined;

const HELP_FOOTER = `
The server and identity come from CADRE_URL and CADRE_TOKEN, else from .cadre/.
Exit status: 0 success, 1 failed or refused, 2 bad usage or config, 3 waiting on a person.`;

export async function runCli(
  args: string[],
  { env, stdout, stderr }: Surroundings,
): Promise<ExitStatus> {
  const program = new Command('cadre');
  // Commander fills in this same object as it parses.
  const options = program.opts<GlobalOptions>();
  const terminal = new Terminal(options, stdout, stderr);
  const session = new Session(options, terminal, env);
  const complain = (message: string): void =>
    terminal.note((text) => `${red('cadre:')} ${oneLine(text)}`, message);

  program
    .description('A self-hosted orchestrator for teams of coding agents.')
    .option('--dir <folder>', 'the workspace folder (default: the current one)')
    .option('--workspace <name>', "the workspace (default: the folder's)")
    .option('--json', 'print one JSON value')
    .option('--idempotency-key <key>', 'a command repeated with the same key takes effect once')
    .version(
      typeof BUILT_VERSION === 'string' ? BUILT_VERSION : 'unbuilt',
      '--version',
      'print the version',
    )
    .helpCommand(false)
    .addHelpText('after', HELP_FOOTER)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true, subcommandTerm })
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      outputError: (text) => complain(usageFault(text)),
    });

  addCommands(program, session);

  try {
    await program.parseAsync(args, { from: 'user' });
    return session.exitStatus;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.badUsage;
    complain(messageOf(error));
    return exitStatusOf(error);
  }
}

function subcommandTerm(command: Command): string {
  return `${command.name()} ${command.usage().replace(/\[options\] ?|\[command\]/g, '')}`.trim();
}

function usageFault(text: string): string {
  const fault = text.replace(/^error: /, '');
  return fault.startsWith('too many arguments')
    ? `${fault} Put a text that has spaces in quotes.`
    : fault;
}
