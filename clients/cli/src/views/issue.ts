import { type Timestamp, timestampDate } from '@bufbuild/protobuf/wkt';
import {
  CommentSchema,
  IssueSchema,
  nameOf,
  Priority,
  PullRequestState,
  RunKind,
  RunOutcome,
  Tier,
  Verdict,
  type Comment,
  type Decision,
  type Issue,
  type Run,
} from '@cadre/contracts';
import prettyMs from 'pretty-ms';
import { columns, excerpt, facts, fields, indent } from '../terminal/layout.js';
import { lines, paragraphs, section, table, words } from '../terminal/layout.js';
import { oneLine } from '../terminal/plain-text.js';
import { bold, dim, yellow } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { changeText, checkText, reviewText, riskText, usageText } from './change.js';
import { messageJson } from './message-json.js';
import { actorJson, reasonText, statusText, who } from './waiting.js';

export function issueJson(issue: Issue): object {
  return {
    ...messageJson(IssueSchema, issue, ['parent', 'commit']),
    ...actorJson('reporter', issue.reporter),
    comments: issue.comments.map((comment) => ({
      ...messageJson(CommentSchema, comment),
      ...actorJson('author', comment.author),
    })),
    priority: nameOf(Priority, issue.priority || Priority.NORMAL),
    tier: nameOf(Tier, issue.tier || Tier.ECONOMY),
  };
}

/** Where an issue stands, and what moves it on. */
export const issueBrief: View<Issue> = {
  json: issueJson,
  text: (issue) => lines(heading(issue), fields(standing(issue))),
};

export const issueInFull: View<Issue> = {
  json: issueJson,
  text: (issue) =>
    paragraphs(
      lines(heading(issue), fields({ ...standing(issue), ...particulars(issue) })),
      section('Description', issue.body),
      issue.change && changeText(issue.change),
      section('Reviews', lines(...issue.reviews.map(reviewText))),
      section('Decisions', columns(issue.decisions.map(decisionRow))),
      section('Runs', columns(issue.runs.map(runRow))),
      section('Comments', lines(...issue.comments.map(commentText))),
    ),
};

export const issueList: View<Issue[]> = {
  json: (issues) => issues.map(issueJson),
  text: issueTable,
};

export type IssueLine = Pick<
  Issue,
  'id' | 'status' | 'title' | 'source' | 'assignee' | 'waiting' | 'next'
>;

/** All that the table needs. A long list keeps only this of each issue. */
export function issueLine({
  id,
  status,
  title,
  source,
  assignee,
  waiting,
  next,
}: Issue): IssueLine {
  return { id, status, title, source, assignee, waiting, next };
}

export function issueTable(issues: IssueLine[]): string {
  const rows = issues.map((issue) => [
    issue.id,
    statusText(issue.status),
    excerpt(issue.title, 48),
    issue.source,
    issue.assignee,
    reasonText(issue.waiting),
    issue.waiting ? issue.next : '',
  ]);
  return (
    table(['Id', 'Status', 'Title', 'Source', 'Assignee', 'Waiting', 'Next'], rows).trim() ||
    'No issues.'
  );
}

function heading({ id, title }: Issue): string {
  return bold(`${id}  ${oneLine(title)}`);
}

function standing(issue: Issue): Record<string, string> {
  return {
    Status: words(statusText(issue.status), issue.actor && dim(`(with ${who(issue.actor)})`)),
    Waiting: facts(reasonText(issue.waiting), excerpt(issue.waiting?.detail ?? '', 400)),
    Next: issue.next,
    'Pull request': pullRequestText(issue),
    Commit: issue.commit,
  };
}

function pullRequestText({ pullRequest }: Issue): string {
  if (!pullRequest) return '';
  const { url, state, mergedBy, altered, problem } = pullRequest;
  return facts(
    words(url, nameOf(PullRequestState, state), mergedBy && `by ${mergedBy}`),
    altered && yellow('altered outside Cadre'),
    problem && yellow(excerpt(problem, 400)),
  );
}

function particulars(issue: Issue): Record<string, string> {
  return {
    Source: issue.source,
    Assignee: issue.assignee,
    Reporter: who(issue.reporter),
    Parent: issue.parent,
    Action: issue.action,
    Issues: issue.children.join(', '),
    Chat: issue.chat,
    Reverts: issue.reverts,
    'Blocked by': issue.blockedBy.join(', '),
    Labels: issue.labels.join(', '),
    Writes: issue.writePaths.join(', '),
    Priority: [Priority.LOW, Priority.HIGH].includes(issue.priority)
      ? nameOf(Priority, issue.priority)
      : '',
    Tier: issue.tier === Tier.PREMIUM ? 'premium' : '',
    Risk: riskText(issue),
    Check: issue.change ? checkText(issue.change.check) : issue.check,
    Approvers: issue.approvers.join(', '),
    Cost: usageText(issue.usage),
    Digest: issue.change?.digest ?? '',
  };
}

function decisionRow({ by, verdict, reason }: Decision): string[] {
  return [who(by), nameOf(Verdict, verdict), reason];
}

function runRow(run: Run): string[] {
  return [...runFacts(run), dim(excerpt(run.summary, 80))];
}

export function runFacts(run: Run): string[] {
  return [
    nameOf(RunKind, run.kind),
    `${run.member} on ${run.runtime}`,
    run.outcome ? nameOf(RunOutcome, run.outcome) : 'running',
    run.record ? prettyMs(run.record.durationMs) : '',
  ];
}

function commentText({ author, text, time }: Comment): string {
  return lines(words(who(author), timeText(time)), indent(text));
}

/** Made once, and only when needed: that takes longer than a thousand uses. */
let timeFormat: Intl.DateTimeFormat | undefined;

export function timeText(time: Timestamp | undefined): string {
  if (!time) return '';
  // Swedish writes local time as 2031-04-09 14:05.
  timeFormat ??= new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'short' });
  return dim(timeFormat.format(timestampDate(time)));
}
