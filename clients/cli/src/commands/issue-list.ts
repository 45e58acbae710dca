import type { Command } from 'commander';
import { type Issue, Reason, Status } from '@cadre/contracts';
import type { Api } from '../api/api.js';
import type { Session } from '../session.js';
import { dim } from '../terminal/style.js';
import { issueLine, type IssueLine, issueList, issueTable } from '../views/issue.js';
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

/** How many a terminal shows unless told otherwise. A program gets them all. */
const AT_A_GLANCE = 100;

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
  const { terminal } = session;
  const api = await session.api();
  if (terminal.json) return terminal.showJsonPages(issueList, find(api, options, false));

  const isGlance = !terminal.isPiped && options.limit === undefined;
  const asked = isGlance ? { ...options, newestFirst: true, limit: AT_A_GLANCE + 1 } : options;
  const found: IssueLine[] = [];
  for await (const page of find(api, asked, true)) found.push(...page.map(issueLine));

  const issues = isGlance ? found.slice(0, AT_A_GLANCE) : found;
  terminal.present(issueTable, isGlance && !options.newestFirst ? issues.toReversed() : issues);
  if (issues.length < found.length)
    terminal.note(
      dim,
      `These are the newest ${AT_A_GLANCE}. For all, pipe the list or give --limit.`,
    );
}

async function* find(api: Api, options: ListOptions, light: boolean): AsyncGenerator<Issue[]> {
  const { status: statuses, reason: reasons, search: text, limit = Infinity, ...filters } = options;
  let found = 0;
  let pageToken = '';
  do {
    const pageSize = Math.min(limit - found, 1000);
    const page = await api.issues.listIssues({
      ...filters,
      statuses,
      reasons,
      text,
      light,
      pageSize,
      pageToken,
    });
    yield page.issues;
    found += page.issues.length;
    pageToken = page.nextPageToken;
  } while (pageToken && found < limit);
  if (found === 0 && (options.source || options.assignee || options.parent))
    await (await import('./known-names.js')).requireKnown(api, options);
}
