import { timestampFromDate } from '@bufbuild/protobuf/wkt';
import type { Issue, Plain, ReplayRequest } from '@cadre/contracts';
import { InvalidArgumentError, type Command } from 'commander';
import type { Session } from '../session.js';
import { count } from '../terminal/layout.js';
import { checkpointView, replayView, type Replay } from '../views/audit.js';
import { issueLine, issueList, issueTable, type IssueLine } from '../views/issue.js';
import { existingFile, inExistingFolder } from './arguments.js';

type Moment = Plain<ReplayRequest>['at'];

const ISSUES_A_WRITE = 100;

export function addAuditCommands(program: Command, session: Session): void {
  const { terminal } = session;
  const audit = program.command('audit').description('replay, export and verify the log');
  audit
    .command('replay [id]')
    .description("tell an issue's story, or show the board, as of a time or position")
    .option('--at <time|position>', 'such as 2031-04-09T14:05, or 1234 (default: now)', moment)
    .action((id: string | undefined, { at }: { at?: Moment }) =>
      id ? replay(session, id, at) : replayWorkspace(session, at),
    );
  audit
    .command('commit <sha>')
    .description('tell the story of a landed commit')
    .action(async (commit: string) =>
      replay(session, (await (await session.api()).audit.findCommit({ commit })).issue),
    );
  audit
    .command('export')
    .description('write the log to standard output as JSON Lines')
    .action(async () => (await import('./audit-files.js')).exportLog(session));
  audit
    .command('checkpoint')
    .description('print a signed checkpoint, to be kept elsewhere')
    .action(async () =>
      terminal.show(
        checkpointView,
        (await (await session.api()).audit.signCheckpoint({})).checkpoint,
      ),
    );
  audit
    .command('verify')
    .description('check the log, or an export with no server')
    .option('--file <export>', 'an export to check instead of the log', existingFile)
    .option('--checkpoint <file>', 'a checkpoint that was kept elsewhere', existingFile)
    .action(async (files: { file?: string; checkpoint?: string }) =>
      (await import('./audit-files.js')).verify(session, files),
    );
  audit
    .command('erase <id>')
    .description('erase the diffs, prompts and transcripts of a finished issue or epic')
    .option('--reason <text>', 'recorded in the log')
    .action(async (id: string, { reason }: { reason?: string }) => {
      const { hashes } = await (await session.api()).audit.erase({ id, reason });
      terminal.confirm(`Erased ${count(hashes.length, 'blob')} of ${id}.`, { id, hashes });
    });
  audit
    .command('rebuild')
    .description('rebuild the read model from the log, while it goes on serving')
    .action(async () => {
      const position = Number((await (await session.api()).audit.rebuildReadModel({})).position);
      terminal.confirm(`Rebuilt the read model up to position ${position}.`, { position });
    });

  program
    .command('backup')
    .argument('<file>', 'a new file', inExistingFolder)
    .description("save every workspace's log and blobs")
    .action(async (file: string) => (await import('./backup.js')).backup(session, file));
  program
    .command('restore')
    .argument('<file>', 'what `cadre backup` wrote', existingFile)
    .description('fill an empty log from a backup, with no service running')
    .action(async (file: string) => (await import('./backup.js')).restore(session, file));
}

function moment(text: string): Moment {
  if (/^\d+$/.test(text)) return { case: 'position', value: BigInt(text) };
  const [, day, time = '23:59:59.999'] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/i.exec(text.trim()) ?? [];
  const date = new Date(`${day ?? ''}T${time}`);
  if (
    Number.isNaN(date.getTime()) ||
    new Date(`${day ?? ''}T00:00`).toLocaleDateString('sv') !== day
  ) {
    throw new InvalidArgumentError(
      'Give a position, or a time such as 2031-04-09T14:05. Without a zone it is local.',
    );
  }
  return { case: 'time', value: timestampFromDate(date) };
}

async function replay(session: Session, id: string, at?: Moment): Promise<void> {
  const past: Replay = { id, steps: [], issues: [] };
  for await (const { position, item } of (await session.api()).audit.replay({ id, at })) {
    if (item.case === 'commit') past.steps.push({ position: Number(position), commit: item.value });
    if (item.case === 'issue') past.issues.push(item.value);
  }
  session.terminal.show(replayView, past);
}

/** JSON is printed as it comes, and a table keeps only its line of each issue. */
async function replayWorkspace(session: Session, at?: Moment): Promise<void> {
  const { terminal } = session;
  const { audit } = await session.api();
  async function* pages(): AsyncGenerator<Issue[]> {
    const page: Issue[] = [];
    for await (const { item } of audit.replay({ at })) {
      if (item.case === 'issue') page.push(item.value);
      if (page.length === ISSUES_A_WRITE) yield page.splice(0);
    }
    yield page;
  }
  if (terminal.json) return terminal.showJsonPages(issueList, pages());

  const lines: IssueLine[] = [];
  for await (const page of pages()) lines.push(...page.map(issueLine));
  terminal.present(issueTable, lines);
}
