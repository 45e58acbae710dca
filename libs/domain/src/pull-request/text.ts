import { nameOf, RiskLevel, Verdict, type Plain, type Review } from '@cadre/contracts';
import { bareName } from '../actors.js';
import type { Issue } from '../issue/issue.js';
import { clip, oneLine } from '../text.js';

export interface PullRequestText {
  readonly title: string;
  /** Markdown. */
  readonly body: string;
}

// With these, the body stays under GitHub's limit of 65,536 characters.
const TITLE_CHARACTERS = 250;
const SUMMARY_CHARACTERS = 8_000;
const ENTRY_CHARACTERS = 1_000;
const ENTRIES = 20;

/** Mentions, references that could close an issue, and the words that make CI skip a commit. */
const ACTIVE =
  /(?<![a-z\d])@(?=[a-z\d])|(?:#|\bGH-|\/(?:issues|pull)\/)(?=\d)|\[(?=(?:skip|no|ci|actions)[ _-](?:ci|skip|actions)\])|\bskip-(?=checks)/gi;

/** The text with a zero-width space in whatever a host would act on. It reads the same. */
export function inert(text: string): string {
  return text.replace(ACTIVE, '$&\u200b');
}

/** The summary and the record of review and gate. A squash merge may make it a commit's message. */
export function pullRequestText(issue: Issue, approvedHead: string): PullRequestText {
  const { id, draft, change, risk, review, gate, reverts } = issue;
  const check = change?.check;
  const approvals = gate.decisions
    .filter(({ verdict }) => verdict === Verdict.APPROVE)
    .map(({ by, reason }) => entry(`Approved by ${code(bareName(by))}.`, reason));
  const facts = [
    `Issue: ${code(id)}`,
    reverts && `Reverts: ${code(reverts)}`,
    change?.author && `Agent: ${code(change.author)}`,
    change?.model && `Model: ${code(change.model)}`,
    `Risk: ${nameOf(RiskLevel, risk.level)}`,
    check && `Check: ${code(check.command)} passed${check.flaky ? ' when run again' : ''}`,
    !check && !reverts && 'Check: none',
    `Digest: ${code(change?.digest ?? '')}`,
    `Approved head: ${code(approvedHead)}`,
  ];
  const paragraphs = [
    verbatim(change?.summary ?? '', SUMMARY_CHARACTERS),
    '### Review',
    ...firstOf(review.given.map(reviewEntry)),
    '### Approval',
    ...(approvals.length > 0 ? firstOf(approvals) : ['Cadre required no approver.']),
    '### Record',
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join('\n'),
    'Cadre keeps this pull request up to date. Review comments from people with write access, and failing checks, go back to its agent. Closing it cancels the issue.',
  ];
  return {
    title: clip(inert(printable(oneLine(draft.title))), TITLE_CHARACTERS),
    body: paragraphs.filter(Boolean).join('\n\n'),
  };
}

function reviewEntry({ reviewer, verdict, summary, advice }: Plain<Review>): string {
  const who = code(bareName(reviewer));
  if (verdict === Verdict.SKIPPED)
    return entry(reviewer ? `${who} was skipped.` : 'Skipped.', summary);
  const said = verdict === Verdict.APPROVE ? 'approved' : 'asked for changes';
  return entry(`${who} ${said}${advice ? ', as advice only' : ''}.`, summary);
}

function entry(line: string, words: string): string {
  return `${line}\n\n${verbatim(words, ENTRY_CHARACTERS)}`.trimEnd();
}

function firstOf(entries: string[]): string[] {
  const more = entries.length - ENTRIES;
  return more > 0 ? [...entries.slice(0, ENTRIES), `And ${more} more.`] : entries;
}

/** An indented code block, which no text inside it can end. */
function verbatim(text: string, max: number): string {
  const lines = inert(printable(text.slice(0, max)))
    .trim()
    .split('\n');
  return clip(lines.map((line) => line && `    ${line}`).join('\n'), max).replace(/\n *…$/, '…');
}

function code(text: string): string {
  return `\`${clip(inert(printable(oneLine(text))), 200).replaceAll('`', "'")}\``;
}

/** Without other line breaks than `\n`, control characters, and marks that turn text around. */
function printable(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, ' ');
}
