import { Verdict } from '@cadre/contracts';
import { bareName, isUser } from '../actors.js';
import type { Issue } from '../issue/issue.js';
import { clip, distinct, oneLine } from '../text.js';

/** The message of an issue's one commit. No title or summary can forge a trailer. */
export function commitMessage(issue: Issue): string {
  const { change, review, gate } = issue;
  const reviewers = review.given
    .filter(({ verdict, advice }) => verdict === Verdict.APPROVE && !advice)
    .map(({ reviewer }) => reviewer);
  const approvers = gate.decisions
    .filter(({ verdict }) => verdict === Verdict.APPROVE)
    .map(({ by }) => by);
  const trailers: [string, string | undefined][] = [
    ['Issue', issue.id],
    ['Agent', change?.author],
    ['Model', change?.model],
    [
      'Parent',
      isUser(issue.reporter) ? '' : `${bareName(issue.reporter)}@${issue.chat || issue.parent}`,
    ],
    ['Reverts', issue.reverts],
    ...distinct(reviewers).map((who): [string, string] => ['Reviewed-by', bareName(who)]),
    ...approvers.map((who): [string, string] => ['Approved-by', bareName(who)]),
  ];
  const paragraphs = [
    defused(oneLine(issue.draft.title)),
    clip(change?.summary ?? '', 4_000)
      .split(/\r\n?|\n/)
      .map((line) => defused(line.replace(/\p{Cc}/gu, ' ').trimEnd()))
      .join('\n')
      .trimEnd(),
    trailers.flatMap(([key, value]) => (value ? [`${key}: ${oneLine(value)}`] : [])).join('\n'),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

/** Quotes a line that would pass for one of the trailers, or at which git stops looking for them. */
function defused(line: string): string {
  return /^[\s\p{Cf}]*(?:(?:issue|agent|model|parent|reverts|[\w-]+-by)\s*:|---|# -{3})/iu.test(
    line,
  )
    ? `> ${line}`
    : line;
}
