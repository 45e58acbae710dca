import type { Command } from 'commander';
import type { Session } from '../session.js';

export function addMachineCommands(program: Command, session: Session): void {
  const model = program.command('model').description("download, list and try the Forge's models");
  model
    .command('pull [model]')
    .description("get hf:OWNER/REPO[/FILE.gguf] or a folder ready (default: the config's models)")
    .action(async (name?: string) => (await import('./model.js')).pullModels(session, name));
  model
    .command('list')
    .description('list the models that are ready')
    .action(async () => (await import('./model.js')).listModels(session));
  model
    .command('trial [model]')
    .description('see how well and how fast a model edits and reviews on this machine')
    .action(async (name?: string) => (await import('./model-trial.js')).trialModel(session, name));

  program
    .command('doctor')
    .description('check tools, sandbox, model, bus and sources')
    .option('--source <name>', "also run this source's set-up and check")
    .action(async ({ source }: { source?: string }) =>
      (await import('./doctor.js')).doctor(session, source),
    );
}
