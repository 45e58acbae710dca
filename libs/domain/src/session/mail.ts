import { nameOf, Status, type Fact } from '@cadre/contracts';
import { reportLines, type Brief } from '../delegation/delegation.js';
import { isTerminal, type Issue } from '../issue/issue.js';
import { SUMMARY_CHARACTERS } from '../runs/run-history.js';
import { clip, distinct } from '../text.js';
import { decideSessionInTurn, type HeldBrief, type Session } from './session.js';

export function receiveBrief({ held, closed }: Session, brief: Brief): Fact[] {
  const known = closed.includes(brief.id) || held.some((each) => each.brief.id === brief.id);
  return known ? [] : [{ case: 'briefReceived', value: { brief } }];
}

/** Closes briefs with one report for each requester, so that each is woken once. */
export function closeBriefs(
  session: Session,
  briefs: readonly HeldBrief[],
  outcome: string,
  summary: string,
  diary = false,
): Fact[] {
  const reports = groupedBy(briefs, ({ brief }) => `${brief.sender} ${brief.from}`).map((own) => {
    const beneath = distinct(reportLines(own.flatMap((held) => held.reports)));
    return {
      briefs: own.map(({ brief }) => brief.id),
      from: session.member,
      sender: own[0]?.brief.sender ?? '',
      outcome,
      summary: clip(summary, SUMMARY_CHARACTERS),
      beneath,
    };
  });
  return reports.length > 0 ? [{ case: 'briefsClosed', value: { reports, diary } }] : [];
}

/** Once every issue that serves a brief is terminal, its requester is woken, whatever the outcome. */
export function endErrand(session: Session, errand: Issue): Fact[] {
  const awaited = session.held.some(({ errands }) =>
    errands.some(({ id, end }) => id === errand.id && !end),
  );
  if (!awaited || !isTerminal(errand)) return [];
  const landed = errand.commit && ` (commit ${errand.commit.slice(0, 10)})`;
  const summary = `${errand.id} "${errand.draft.title}" is ${nameOf(Status, errand.status)}${landed}: ${errand.note}`;
  return decideSessionInTurn(
    session,
    [
      {
        case: 'errandEnded',
        value: { id: errand.id, done: errand.status === Status.DONE, summary },
      },
    ],
    (next) => {
      const served = next.held.filter(
        ({ errands }) =>
          errands.some(({ id }) => id === errand.id) && errands.every(({ end }) => end),
      );
      return groupedBy(served, ({ errands }) => errands.map(({ id }) => id).join()).flatMap(
        (alike) => closeServed(next, alike),
      );
    },
  );
}

/** Closes briefs that the same issues served, with what became of those issues. */
function closeServed(session: Session, briefs: readonly HeldBrief[]): Fact[] {
  const ends = briefs[0]?.errands.flatMap(({ end }) => end ?? []) ?? [];
  const done = ends.filter((end) => end.done).length;
  const outcome = done === ends.length ? 'done' : done > 0 ? 'partial' : 'failed';
  const lines = [
    ...distinct(briefs.map(({ note }) => note)),
    ...ends.map(({ summary }) => summary),
  ];
  return closeBriefs(session, briefs, outcome, lines.join('\n'));
}

function groupedBy(
  briefs: readonly HeldBrief[],
  keyOf: (held: HeldBrief) => string,
): HeldBrief[][] {
  return distinct(briefs.map(keyOf)).map((key) => briefs.filter((held) => keyOf(held) === key));
}

/** Records that the router has filed, and senders have received, what `posted` held. */
export function markPosted({ unfiled, outbox }: Session, posted: Session): Fact[] {
  const ids = unfiled
    .map(({ id }) => id)
    .filter((id) => posted.unfiled.some((errand) => errand.id === id));
  const sent = posted.outbox.flatMap((report) => report.briefs);
  const briefs = outbox.flatMap((report) => report.briefs).filter((id) => sent.includes(id));
  return [
    ...(ids.length > 0 ? [{ case: 'errandsFiled', value: { ids } } as const] : []),
    ...(briefs.length > 0 ? [{ case: 'reportsDelivered', value: { briefs } } as const] : []),
  ];
}
