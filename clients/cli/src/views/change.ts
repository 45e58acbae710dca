import {
  type Change,
  type CheckResult,
  type FileChange,
  type Issue,
  nameOf,
  type Review,
  RiskLevel,
  type Usage,
  Verdict,
} from '@cadre/contracts';
import prettyMs from 'pretty-ms';
import { columns, count, facts, fields, indent } from '../terminal/layout.js';
import { lines, paragraphs, section, words } from '../terminal/layout.js';
import { spelledOut } from '../terminal/plain-text.js';
import { bold, cyan, dim, green, red, yellow } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { who } from './waiting.js';

const CHECK_LINES = 12;

/** All that an approver weighs, except the diff. */
export function decisionText(issue: Issue): string {
  const { change } = issue;
  return paragraphs(
    lines(
      bold(`${issue.id}  ${issue.title}`),
      fields({
        Source: facts(issue.source, change?.branch),
        Author: facts(who(change?.author ?? ''), change?.model),
        Risk: riskText(issue),
        Cost: usageText(issue.usage),
        Digest: change?.digest,
      }),
    ),
    issue.action ? actionText(issue) : workText(issue),
  );
}

function actionText({ change, body }: Issue): string {
  return paragraphs(section('Action', change?.summary), section('Why', body));
}

function workText(issue: Issue): string {
  const { change } = issue;
  return paragraphs(
    change && changeText(change),
    section('Check', change && lines(checkText(change.check), indent(checkOutput(issue)))),
    section('Reviews', lines(...issue.reviews.map(reviewText))),
  );
}

function checkOutput({ id, change }: Issue): string {
  const output = (change?.check?.output ?? '').trim().split('\n');
  const isCut = output.length > CHECK_LINES;
  return lines(isCut && dim(`… all of it: cadre issue log ${id}`), ...output.slice(-CHECK_LINES));
}

export function changeText({ summary, files }: Change): string {
  return paragraphs(
    section('Summary', summary),
    section(`Change  ${sizeText(files)}`, columns(files.map(fileRow)) || 'No file changed.'),
  );
}

export function sizeText(files: FileChange[]): string {
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const removed = files.reduce((sum, file) => sum + file.removed, 0);
  return `${count(files.length, 'file')}, +${added} -${removed}`;
}

function fileRow({ path, previousPath, added, removed, binary }: FileChange): string[] {
  const name = previousPath ? `${previousPath} → ${path}` : path;
  return binary ? [name, dim('binary')] : [name, green(`+${added}`), red(`-${removed}`)];
}

export function checkText(check: CheckResult | undefined): string {
  if (!check) return yellow('unchecked');
  const result = check.passed ? green('passed') : red('failed');
  return words(`\`${check.command}\``, result, check.flaky && yellow('(flaky: it failed first)'));
}

export function verdictText({ reviewer, verdict, advice }: Review): string {
  return words(
    who(reviewer) && `${who(reviewer)}:`,
    nameOf(Verdict, verdict),
    advice && '(advice)',
  );
}

export function reviewText(review: Review): string {
  return lines(verdictText(review), indent(review.summary));
}

export function riskText({ risk }: Issue): string {
  if (!risk?.level) return '';
  const reasons = risk.reasons.length > 0 && dim(`(${risk.reasons.join('; ')})`);
  return words(nameOf(RiskLevel, risk.level), reasons);
}

/** A sum that leaves out runs of unknown cost says so. */
export function costText({ costUsd, unpricedRuns }: Usage): string {
  if (costUsd === undefined) return 'unknown';
  return words(
    `$${costUsd.toFixed(2)}`,
    unpricedRuns > 0 && `+ ${count(unpricedRuns, 'run')} unknown`,
  );
}

export function usageText(usage: Usage | undefined): string {
  if (!usage?.runs) return '';
  return facts(
    costText(usage),
    usage.tokens !== undefined && count(usage.tokens, 'token'),
    count(usage.runs, 'run'),
    prettyMs(usage.durationMs),
  );
}

/** Control characters are spelled out, not dropped, because they are part of the change. */
export function diffText(diff: Buffer): string {
  let inHeader = false;
  const paint = (line: string): string => {
    if (line.startsWith('diff --git ')) inHeader = true;
    if (line.startsWith('@@')) inHeader = false;
    if (inHeader) return bold(line);
    if (line.startsWith('@@')) return cyan(line);
    if (line.startsWith('+')) return green(line);
    return line.startsWith('-') ? red(line) : line;
  };
  const text = spelledOut(diff.toString().replaceAll('\r\n', '␍\n').replace(/\n$/, ''));
  return text.split('\n').map(paint).join('\n');
}

export function diffView(diff: Buffer): View<{ id: string; digest: string }> {
  return { json: (about) => ({ ...about, diff: diff.toString() }), text: () => diffText(diff) };
}
