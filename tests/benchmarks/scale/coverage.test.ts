import { expect, test } from 'vitest';
import { CALLS } from './calls.js';
import { COMMANDS, WHOLE_LOG_COMMANDS } from './commands.js';
import { gapsInTables } from './coverage.js';

test('every API method and every command is timed, or has a reason not to be', () => {
  expect(gapsInTables()).toEqual([]);
});

test('a missing row is noticed, and so is an excuse for what is timed', () => {
  const missing = ['GetChat', 'cadre team', 'cadre issue undo ID'];
  const rows = [...CALLS, ...COMMANDS, ...WHOLE_LOG_COMMANDS, { ...CALLS[0]!, name: 'cadre try' }];
  expect(gapsInTables(rows.filter(({ name }) => !missing.includes(name)))).toEqual([
    'GetChat is not timed',
    'cadre issue undo is not timed',
    'cadre team is not timed',
    'cadre try needs no excuse',
  ]);
});
