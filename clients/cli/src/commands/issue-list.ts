import type { Command } from 'commander';
import { type Issue, Reason, Status } from '@cadre/contracts';
import type { Session } from '../session.js';
import { issueList } from '../views/issue.js';
import { choices, wholeNumber } from './arguments.js';

interface ListOptions {
  status?: Status[];
  source?: string;
  assignee?: string;
  parent?: string;
  label?: string;
  reason?: Reason[];
  search?: string;
  newestFirst?: boolean;
  limit?: number;
}

export function addListCommand(issue: Command, session: Session): void {
  issue
    .command('list')
    .description('list issues, oldest first, and why each waits')
    .addOption(choices('--status <statuses>', 'only these', Status))
    .option('--source <name>', "only this source's")
    .option('--assignee <member>', "only this member's")
    .option('--parent <id>', "only this epic's")
    .option('--label <label>', 'only those with this label')
    .addOption(choices('--reason <reasons>', 'only those that wait for', Reason))
    .option('--search <words>', 'only those with each word in their id or title')
    .option('--newest-first', 'begin with the last one filed')
    .option('--limit <count>', 'no more than this many', wholeNumber(1))
    .action((options: ListOptions) => list(session, options));
}

async function list(session: Session, options: ListOptions): Promise<void> {
  const { status: statuses, reason: reasons, search: text, limit = Infinity, ...filters } = options;
  const api = await session.api();
  const issues: Issue[] = [];
  let pageToken = '';
  do {
    const page = await api.issues.listIssues({
      ...filters,
      statuses,
      reasons,
      text,
      light: !session.terminal.json,
      pageSize: Math.min(limit - issues.length, 1000),
      pageToken,
    });
    issues.push(...page.issues);
    pageToken = page.nextPageToken;
  } while (pageToken && issues.length < limit);
  if (issues.length === 0 && (filters.source || filters.assignee || filters.parent))
    await (await import('./known-names.js')).requireKnown(api, filters);
  session.terminal.show(issueList, issues);
}
