import type { Command } from 'commander';
import type { Issue } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import type { Api } from '../api/api.js';
import { everyPage } from '../api/pages.js';
import type { Session } from '../session.js';
import { paragraphs } from '../terminal/layout.js';
import type { Terminal } from '../terminal/terminal.js';
import { decisionText, diffText } from '../views/change.js';
import { inboxView } from '../views/chat.js';
import { issueId } from './arguments.js';
import { addUndoCommand, showAfter } from './issue.js';

export function addDecisionCommands(program: Command, session: Session): void {
  program
    .command('inbox')
    .description('list what waits for you, and the command that moves each on')
    .action(async () => {
      const api = await session.api();
      const pages = await everyPage((pageToken) => api.issues.getInbox({ pageToken }));
      session.terminal.show(inboxView, {
        issues: pages.flatMap(({ issues }) => issues),
        mentions: pages.flatMap(({ mentions }) => mentions),
      });
    });

  program
    .command('approve')
    .addArgument(issueId())
    .description('show a change, and approve exactly that')
    .option('--digest <digest>', 'approve the change with this digest, without showing it')
    .action(async (id: string, options: { digest?: string }) => {
      const api = await session.api();
      const digest = options.digest ?? (await present(api, session.terminal, await api.issue(id)));
      if (digest === undefined) throw new Refusal('wrong_state', `${id} was not approved`);
      await showAfter(session, (issues) => issues.approveIssue({ id, digest }));
    });

  program
    .command('reject')
    .addArgument(issueId())
    .description('reject a change, or send a parked review back')
    .requiredOption('--reason <text>', 'why, and what to do instead')
    .option('--digest <digest>', 'the change that you saw (default: the current one)')
    .action(async (id: string, options: { reason: string; digest?: string }) => {
      const digest = options.digest ?? (await (await session.api()).issue(id)).change?.digest;
      await showAfter(session, (issues) =>
        issues.rejectIssue({ id, digest, reason: options.reason }),
      );
    });

  addUndoCommand(program, session);
}

/** Shows an issue's change and gives its digest, unless the person at the terminal says no. */
export async function present(
  api: Api,
  terminal: Terminal,
  issue: Issue,
): Promise<string | undefined> {
  const { id, change, next } = issue;
  if (!change) {
    const remedy = next ? `next: ${next}` : `see: cadre issue show ${id}`;
    throw new Refusal('wrong_state', `${id} has no change to approve; ${remedy}`);
  }
  const diff = await api.blob(change.diffBlob);
  terminal.present((shown) => `${paragraphs(decisionText(shown), diffText(diff))}\n`, issue);
  const isWanted = !terminal.isInteractive || (await terminal.ask('Approve this change?'));
  return isWanted ? change.digest : undefined;
}
