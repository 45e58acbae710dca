import type { Command } from 'commander';
import { type Issue, Priority, Tier } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import type { Api } from '../api/api.js';
import { issueOf } from '../api/replies.js';
import { Follower } from '../follow/follower.js';
import { issueExitStatus } from '../follow/outcome.js';
import type { Session } from '../session.js';
import { diffView } from '../views/change.js';
import { issueBrief, issueInFull } from '../views/issue.js';
import { runLogView } from '../views/run-log.js';
import { choice, issueId, repeated } from './arguments.js';
import { addListCommand } from './issue-list.js';

interface CreateOptions {
  title: string;
  label?: string[];
  writePath?: string[];
  approver?: string[];
}

type IssueCall = (issues: Api['issues']) => Promise<{ issue?: Issue }>;

/** Makes a call that answers with an issue, and shows where that issue now stands. */
export async function showAfter(session: Session, call: IssueCall): Promise<void> {
  session.terminal.show(issueBrief, await issueOf(call((await session.api()).issues)));
}

export function addIssueCommands(program: Command, session: Session): void {
  const issue = program.command('issue').description('file, read and steer issues');
  const about = (name: string, description: string): Command =>
    issue.command(name).addArgument(issueId()).description(description);

  issue
    .command('create')
    .description('file an issue')
    .requiredOption('--title <text>', 'what is wanted, in one line')
    .option('--body <text>', 'the description, with acceptance criteria')
    .option('--source <name>', 'the source to work on (default: found from the title)')
    .option('--assignee <member>', "who works on it (default: the source's least busy owner)")
    .addOption(repeated('--label <label>', 'a label'))
    .addOption(repeated('--write-path <glob>', 'what it may change, if not the whole source'))
    .option('--check <command>', "a check in place of the source's")
    .addOption(repeated('--blocked-by <id>', 'an issue that must be done first'))
    .addOption(repeated('--approver <who>', 'a further required approver'))
    .addOption(choice('--priority <priority>', 'its place among those that wait', Priority))
    .addOption(choice('--tier <tier>', 'premium skips the Forge', Tier))
    .option('--backlog', 'wait for `issue start`')
    .action(({ label, writePath, approver, ...rest }: CreateOptions) => {
      const draft = { ...rest, labels: label, writePaths: writePath, approvers: approver };
      return showAfter(session, (issues) => issues.createIssue({ draft }));
    });

  addListCommand(issue, session);

  about('show', 'show an issue in full').action(async (id: string) => {
    session.terminal.show(issueInFull, await (await session.api()).issue(id));
  });
  about('wait', 'follow it until it ends or waits on a person').action((id: string) =>
    wait(session, id),
  );
  about('diff', 'print its change as a patch').action((id: string) => diff(session, id));
  about('log', 'print what its runs printed').action((id: string) => log(session, id));

  about('start', 'take it out of the backlog').action((id: string) =>
    showAfter(session, (issues) => issues.startIssue({ id })),
  );
  about('comment', 'comment, answer a question, or @mention who acts next')
    .argument('<text>')
    .action((id: string, text: string) =>
      showAfter(session, (issues) => issues.commentOnIssue({ id, text })),
    );
  about('retry', 'start a blocked or cancelled issue again')
    .option('--guidance <text>', 'what to do differently')
    .action((id: string, { guidance }: { guidance?: string }) =>
      showAfter(session, (issues) => issues.retryIssue({ id, guidance })),
    );
  about('cancel', 'cancel it and end its runs')
    .option('--reason <text>', 'why')
    .action((id: string, { reason }: { reason?: string }) =>
      showAfter(session, (issues) => issues.cancelIssue({ id, reason })),
    );
  addUndoCommand(issue, session);
  about('unblock', 'let it go ahead without one of its blockers')
    .argument('<blocker>')
    .action((id: string, blocker: string) =>
      showAfter(session, (issues) => issues.dropBlocker({ id, blocker })),
    );
  about('remove-approver', 'remove a required approver (admins only)')
    .argument('<approver>')
    .action((id: string, approver: string) =>
      showAfter(session, (issues) => issues.removeApprover({ id, approver })),
    );
}

export function addUndoCommand(parent: Command, session: Session): void {
  parent
    .command('undo')
    .addArgument(issueId())
    .description('cancel a change, or file a revert if it has landed')
    .action((id: string) => showAfter(session, (issues) => issues.undoIssue({ id })));
}

async function wait(session: Session, name: string): Promise<void> {
  const api = await session.api();
  const { id } = await api.issue(name);
  const { issue, status } = await new Follower(api, session.terminal).until(id, async () => {
    const issue = await api.issue(id);
    const status = issueExitStatus(issue);
    return status === undefined ? undefined : { issue, status };
  });
  session.terminal.show(issueBrief, issue);
  session.exitStatus = status;
}

async function diff(session: Session, name: string): Promise<void> {
  const api = await session.api();
  const { id, change } = await api.issue(name);
  if (!change) throw new Refusal('wrong_state', `${id} has no change; see: cadre issue show ${id}`);
  const patch = await api.blob(change.diffBlob).catch(asErased(`the diff of ${id}`));
  if (session.terminal.isPiped && !session.terminal.json) session.terminal.pipe(patch);
  else session.terminal.show(diffView(patch), { id, digest: change.digest });
}

async function log(session: Session, id: string): Promise<void> {
  const api = await session.api();
  const entries = [];
  for (const run of (await api.issue(id)).runs) {
    const blob = api.blob(run.record?.transcriptBlob ?? '');
    entries.push({ run, transcript: String(await blob.catch(asErased(`the output of ${id}`))) });
  }
  session.terminal.show(runLogView, entries);
}

function asErased(what: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof Refusal) || error.code !== 'not_found') throw error;
    throw new Refusal('not_found', `${what} has been erased`);
  };
}
