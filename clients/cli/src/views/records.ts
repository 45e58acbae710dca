import {
  UsageSchema,
  type Brief,
  type ChatMessage,
  type GetUsageResponse,
  type Session,
  type Usage,
} from '@cadre/contracts';
import prettyMs from 'pretty-ms';
import {
  count,
  excerpt,
  facts,
  fields,
  indent,
  lines,
  paragraphs,
  table,
} from '../terminal/layout.js';
import { bold, cyan, dim } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { costText, usageText } from './change.js';
import { chatMessageJson, chatMessageText } from './chat.js';
import { messageJson } from './message-json.js';

export const sessionsView: View<Session[]> = {
  json: (sessions) =>
    sessions.map(({ member, run, briefs, waitingOn, errands, turns }) => ({
      member,
      run: run || null,
      turns,
      briefs: briefs.map(briefJson),
      waitingOn: waitingOn.map(briefJson),
      errands,
    })),
  text: (sessions) => lines(...sessions.map(sessionText)),
};

function briefJson({ id, from, to, text, sender, anchor }: Brief): unknown {
  return { id, from, to, text, sender, issue: anchor?.issue || null, plan: anchor?.plan || null };
}

function sessionText({ member, run, briefs, waitingOn, errands, turns }: Session): string {
  const waits = [...waitingOn.map(({ to, id }) => `${to} (${id})`), ...errands].join(', ');
  const state = run ? cyan('in a turn') : briefs.length > 0 ? 'holding briefs' : dim('idle');
  const held = briefs.map(
    ({ id, from, sender, text }) => `${dim(id)}  ${from} waits in ${sender}: ${excerpt(text, 80)}`,
  );
  return lines(
    `${bold(member)}  ${facts(state, turns > 0 && dim(count(turns, 'turn')))}`,
    indent(lines(...held, waits && `waits on ${waits}`)),
  );
}

export const diaryView: View<ChatMessage[]> = {
  json: (entries) => entries.map(chatMessageJson),
  text: (entries) => paragraphs(entries.map(chatMessageText)) || 'No entries.',
};

export const usageView: View<GetUsageResponse> = {
  json: ({ total, epics, members, runtimes }) => {
    const list = (by: Record<string, Usage>): unknown[] =>
      dearestFirst(by).map(([name, usage]) => ({ name, ...messageJson(UsageSchema, usage) }));
    return {
      total: total && messageJson(UsageSchema, total),
      epics: list(epics),
      members: list(members),
      runtimes: list(runtimes),
    };
  },
  text: ({ total, epics, members, runtimes }) =>
    total?.runs
      ? paragraphs(
          fields({ Total: usageText(total) }),
          usageTable('Runtime', runtimes),
          usageTable('Member', members),
          usageTable('Epic', epics),
        )
      : 'No runs.',
};

export const LISTED_SUMS = 20;

function usageTable(heading: string, by: Record<string, Usage>): string {
  const all = dearestFirst(by);
  const rows = all
    .slice(0, LISTED_SUMS)
    .map(([name, usage]) => [
      name,
      costText(usage),
      usage.tokens?.toLocaleString('en') ?? 'unknown',
      String(usage.runs),
      prettyMs(usage.durationMs),
    ]);
  return lines(
    table([heading, 'Cost', 'Tokens', 'Runs', 'Time'], rows),
    all.length > LISTED_SUMS && dim('and more, which --json lists'),
  );
}

function dearestFirst(by: Record<string, Usage>): [string, Usage][] {
  return Object.entries(by).sort(
    ([, a], [, b]) => (b.costUsd ?? 0) - (a.costUsd ?? 0) || b.durationMs - a.durationMs,
  );
}
