/* eslint-disable @nx/enforce-module-boundaries -- the CLI is a program, with no entry for others */
import type { DescService } from '@bufbuild/protobuf';
import * as contracts from '@cadre/contracts';
import { Command } from 'commander';
import { addCommands } from '../../../clients/cli/src/command-tree.js';
import { Session } from '../../../clients/cli/src/session.js';
import { Terminal } from '../../../clients/cli/src/terminal/terminal.js';
import { CALLS, UNTIMED_CALLS } from './calls.js';
import { COMMANDS, UNTIMED_COMMANDS, WHOLE_LOG_COMMANDS } from './commands.js';

/** Each method and command that is neither timed nor excused, and each excuse that is not needed. */
export function gapsInTables(rows = [...CALLS, ...COMMANDS, ...WHOLE_LOG_COMMANDS]) {
  const program = new Command('cadre');
  addCommands(program, new Session({}, new Terminal({}), {}));
  const all = [...publicMethods(), ...commandsUnder(program, 'cadre')];
  // The last that fits is the longest: a row of `team hire` does not time `team`.
  const timed = rows.map(({ name }) =>
    all.findLast((each) => `${name.replace(/,.*/, '')} `.startsWith(`${each} `)),
  );
  const untimed = all.filter((name) => !timed.includes(name));
  const excused = [
    ...Object.keys(UNTIMED_CALLS),
    ...Object.keys(UNTIMED_COMMANDS).map((name) => `cadre ${name}`),
  ];
  return [
    ...untimed.filter((name) => !excused.includes(name)).map((name) => `${name} is not timed`),
    ...excused.filter((name) => !untimed.includes(name)).map((name) => `${name} needs no excuse`),
  ];
}

function publicMethods() {
  return Object.values<unknown>(contracts)
    .filter((value): value is DescService => (value as DescService).kind === 'service')
    .filter(({ typeName }) => !typeName.startsWith('cadre.internal.'))
    .flatMap(({ methods }) => methods.map(({ name }) => name));
}

/** Those that do something. Commander has no public way to ask that of one that holds others. */
function commandsUnder({ commands }: Command, path: string): string[] {
  return commands.flatMap((command) => {
    const name = `${path} ${command.name()}`;
    const acts = command.commands.length === 0 || Reflect.get(command, '_actionHandler');
    return [...(acts ? [name] : []), ...commandsUnder(command, name)];
  });
}
