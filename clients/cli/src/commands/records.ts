import { timestampFromDate, type Timestamp } from '@bufbuild/protobuf/wkt';
import { InvalidArgumentError, type Command } from 'commander';
import { everyPage } from '../api/pages.js';
import type { Session } from '../session.js';
import { diaryView, LISTED_SUMS, usageView } from '../views/records.js';

interface Days {
  date?: Date;
  since?: Date;
  until?: Date;
}

export function addRecordCommands(program: Command, session: Session): void {
  const byDay = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option('--date <day>', 'only this day, as YYYY-MM-DD in local time', day)
      .option('--since <day>', 'from this day on', day)
      .option('--until <day>', 'up to and including this day', day);

  byDay('diary', 'read the diary: one entry for each unit of work').action(async (days: Days) => {
    const { workspaces } = await session.api();
    const pages = await everyPage((pageToken) =>
      workspaces.getDiary({ ...spanOf(days), pageToken }),
    );
    session.terminal.show(
      diaryView,
      pages.flatMap(({ entries }) => entries),
    );
  });
  byDay('usage', 'show cost, tokens and time by epic, member and runtime').action(
    async (days: Days) => {
      const { workspaces } = await session.api();
      const usage = await workspaces.getUsage({
        ...spanOf(days),
        utcOffsetMinutes: -new Date().getTimezoneOffset(),
        mostEpics: session.terminal.json ? 0 : LISTED_SUMS + 1,
      });
      session.terminal.show(usageView, usage);
    },
  );
}

function day(text: string): Date {
  const date = new Date(`${text}T00:00`);
  // Swedish writes a date as YYYY-MM-DD, so a day that does not exist comes back as another.
  if (date.toLocaleDateString('sv') !== text)
    throw new InvalidArgumentError('Write a day as YYYY-MM-DD.');
  return date;
}

function spanOf({ date, since = date, until = date }: Days): {
  since?: Timestamp;
  until?: Timestamp;
} {
  const dayAfter = until && new Date(until.getFullYear(), until.getMonth(), until.getDate() + 1);
  return {
    since: since && timestampFromDate(since),
    until: dayAfter && timestampFromDate(dayAfter),
  };
}
