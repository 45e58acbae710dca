import { nameOf, SourceRole, type Member, type Plain } from '@cadre/contracts';
import { REPORT_MARK } from '../report.js';
import type {
  ExecuteTask,
  PlanTask,
  ReportTask,
  ReviewTask,
  SourceMap,
  Task,
} from '../runtime-port.js';
import { fenced, issueSection, paragraphs, remarks, section } from './sections.js';

export function promptFor(member: Plain<Member>, task: Task): string {
  const introduction = `You are ${member.name || member.id} (${member.title || member.role}), a member of a team of coding agents.`;
  return `${paragraphs(introduction, member.instructions, member.never && `You never take on: ${member.never}`, taskText(task))}\n`;
}

function taskText(task: Task): string {
  switch (task.kind) {
    case 'plan':
      return plan(task);
    case 'execute':
      return execute(task);
    case 'review':
      return review(task);
    case 'report':
      return report(task);
  }
}

/** No line here starts with the mark, so an agent that echoes its prompt has not reported. */
function howToReport(shape: string, ...notes: string[]): string {
  return section(
    'Your report',
    `End with one line that starts with ${REPORT_MARK}, followed on that line by one JSON object:`,
    shape,
    ...notes,
  );
}

function plan({ request, chat, team, sources, feedback }: PlanTask): string {
  return paragraphs(
    'Reply to the request with an answer, a question, or a plan of issues. You change no files and execute no issue yourself.',
    'A small job is one issue. Split work only where it crosses a source or a module. Give each issue exactly one source and acceptance criteria that a reviewer can verify.',
    section(
      'Team',
      team.map(({ id, role, owns }) => `- ${id} (${role})${owns && `: ${owns}`}`).join('\n'),
    ),
    ...sources.map(sourceSection),
    remarks('The chat so far', chat),
    section('Request', request),
    section('Your earlier replies to this request were refused', ...feedback),
    howToReport(
      '{"outcome": "done", "summary": "…", "plan": {"title": "…", "issues": [{"key": "a", "title": "…", "body": "…", "source": "…"}]}}',
      'Leave out "plan" to answer, and use the outcome "question" to ask. An issue may also have:',
      [
        '- "assignee": by default the least busy owner of its source',
        '- "blocked_by": keys of the issues that must land first',
        '- "write_paths": globs that it may change; issues whose paths cannot overlap run side by side',
        '- "check": a command that replaces the source\'s check; an issue that mends a failing check must name it',
        '- "labels", "priority" (low, normal, high), "tier" (economy, premium), and "ready": false to hold it in the backlog',
      ].join('\n'),
    ),
  );
}

function sourceSection({ name, role, check, owners, tree, overview, matches }: SourceMap): string {
  return section(
    `Source ${name}`,
    `Role: ${nameOf(SourceRole, role)}. Owners: ${owners.join(', ') || 'none'}. Check: ${check || 'none'}.`,
    fenced(tree.join('\n')),
    ...[...overview, ...matches].map(({ path, text }) => `${path}:\n${fenced(text)}`),
  );
}

function execute({ issue, comments, feedback, background, check }: ExecuteTask): string {
  return paragraphs(
    'Carry out this issue in the current folder, which is a checkout of your own. Cadre captures what you change, checks it and commits it, so you need not commit or push.',
    issueSection(issue),
    section(
      'Limits',
      issue.writePaths.length > 0 ? `Change only: ${issue.writePaths.join(', ')}` : '',
      check && `This check must pass:\n${fenced(check)}`,
    ),
    ...background.map(({ title, summary, diff }) => section(title, summary, fenced(diff))),
    remarks('Comments', comments),
    section('What to do differently this time', ...feedback),
    howToReport(
      '{"outcome": "done", "summary": "what you did and why"}',
      'Other outcomes: "partial" or "failed" for unfinished work, "blocked" when no further attempt can help, and "question" to ask a person, with the question as the summary.',
      'Add "comment" to post on the issue. An @member in it makes that member the next to act.',
    ),
  );
}

function review({
  purpose,
  issue,
  comments,
  feedback,
  author,
  summary,
  diff,
  check,
}: ReviewTask): string {
  const job = {
    review: `Review the work of ${author} against the issue's acceptance criteria.`,
    approval: `You are a required approver of the work of ${author}. Requesting changes rejects it.`,
    answer: 'You were mentioned on this issue. Answer the latest comment that mentions you.',
  }[purpose];
  return paragraphs(
    `${job} The current folder holds the code; whatever you change there is thrown away.`,
    issueSection(issue),
    section(`What ${author} says of it`, summary),
    section('The change', fenced(diff) || (purpose === 'answer' ? '' : 'No file was changed.')),
    section(
      'Its check',
      check && `\`${check.command}\` passed${check.flaky ? ' when run again' : ''}.`,
      check ? fenced(check.output) : diff && 'The change is unchecked.',
    ),
    remarks('Comments', comments),
    section('Reminder', ...feedback),
    purpose === 'answer'
      ? howToReport('{"outcome": "done", "summary": "your answer"}')
      : howToReport(
          '{"outcome": "done", "verdict": "approve", "summary": "why"}',
          'Or the verdict "request_changes", with a summary that says exactly what to fix.',
        ),
  );
}

function report({ request, facts }: ReportTask): string {
  return paragraphs(
    'The work on this request has ended. Tell the person who asked, in a few sentences: what was done, what failed, what still needs a person, and the next steps. Claim nothing beyond the facts, which are shown below your words.',
    section('Request', request),
    section('Facts', facts),
    howToReport('{"outcome": "done", "summary": "your report"}'),
  );
}
