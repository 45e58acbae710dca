import { RunOutcome, type Fact } from '@cadre/contracts';
import { evolveDelegation, type DelegateReport } from '../delegation/delegation.js';
import { evolveRuns } from '../runs/run-history.js';
import { clip } from '../text.js';
import type { HeldBrief, Session } from './session.js';

const REMEMBERED = { remarks: 40, characters: 2_000, runs: 20, closed: 1_000 };

export function evolveSession(before: Session, fact: Fact): Session {
  const session = { ...before, delegation: evolveDelegation(before.delegation, fact) };
  const update = (
    ids: readonly string[],
    change: (held: HeldBrief) => Partial<HeldBrief>,
  ): Session => ({
    ...session,
    held: session.held.map((held) =>
      ids.includes(held.brief.id) ? { ...held, ...change(held) } : held,
    ),
  });
  const { case: type, value } = fact;
  switch (type) {
    case 'briefReceived': {
      if (!value.brief) return session;
      const held = {
        brief: value.brief,
        ready: true,
        leftOpen: 0,
        deferred: 0,
        note: '',
        reports: [],
        refusals: [],
        errands: [],
      };
      return { ...session, member: value.brief.to, held: [...session.held, held] };
    }
    case 'turnBegan': {
      const anchor = session.held.find(({ brief }) => value.briefs.includes(brief.id))?.brief
        .anchor;
      return {
        ...update(value.briefs, () => ({ ready: false })),
        batch: value.briefs,
        account: anchor?.plan || anchor?.parent || '',
      };
    }
    case 'runClaimed':
      return evolveRuns({ ...session, runs: session.runs.slice(-REMEMBERED.runs) }, fact);
    case 'runEnded':
      return evolveRuns(
        value.outcome === RunOutcome.INTERRUPTED
          ? update(session.batch, () => ({ ready: true }))
          : session,
        fact,
      );
    case 'briefsLeftOpen':
      return update(value.briefs, ({ leftOpen }) => ({ ready: true, leftOpen: leftOpen + 1 }));
    case 'briefsDeferred':
      return update(value.briefs, (held) => ({
        ready: held.ready || !waitsOnOthers(session, held),
        deferred: held.deferred + 1,
        refusals: value.refusals,
        note: session.runs.at(-1)?.summary ?? '',
      }));
    case 'reportReceived': {
      const { report } = value;
      const served = before.delegation.pending
        .filter(({ id }) => report?.briefs.includes(id))
        .flatMap(({ serves }) => serves);
      return update(served, ({ reports }) => ({
        ready: true,
        reports: report ? [...reports, report] : reports,
      }));
    }
    case 'errandsPlanned': {
      const servedBy = (id: string): HeldBrief['errands'] =>
        value.errands.flatMap((errand) =>
          errand.filing?.serves.includes(id)
            ? [{ id: errand.id, action: errand.filing.action }]
            : [],
        );
      const held = session.held.map((each) => ({
        ...each,
        errands: [...each.errands, ...servedBy(each.brief.id)],
      }));
      return { ...session, held, unfiled: [...session.unfiled, ...value.errands] };
    }
    case 'errandsFiled':
      return { ...session, unfiled: session.unfiled.filter(({ id }) => !value.ids.includes(id)) };
    case 'errandEnded':
      return { ...session, held: session.held.map((held) => withErrandEnded(held, value)) };
    case 'briefsClosed':
      return closed(session, value.reports);
    case 'reportsDelivered':
      return {
        ...session,
        outbox: session.outbox.filter(
          ({ briefs }) => !briefs.some((id) => value.briefs.includes(id)),
        ),
      };
    default:
      return session;
  }
}

export function waitsOnOthers({ delegation }: Session, { brief, errands }: HeldBrief): boolean {
  return (
    errands.some(({ end }) => !end) ||
    delegation.pending.some(({ serves }) => serves.includes(brief.id))
  );
}

/** An action's result wakes the member, as a report would. */
function withErrandEnded(
  held: HeldBrief,
  { id, done, summary }: { id: string; done: boolean; summary: string },
): HeldBrief {
  const errand = held.errands.find((each) => each.id === id);
  if (!errand) return held;
  const others = held.errands.filter((each) => each !== errand);
  if (!errand.action)
    return { ...held, errands: [...others, { ...errand, end: { done, summary } }] };
  const report = {
    briefs: [held.brief.id],
    from: `action:${errand.action}`,
    sender: '',
    outcome: done ? 'done' : 'failed',
    summary,
    beneath: [],
  };
  return { ...held, errands: others, ready: true, reports: [...held.reports, report] };
}

function closed(session: Session, reports: readonly DelegateReport[]): Session {
  const ids = reports.flatMap(({ briefs }) => briefs);
  const remarks = reports.flatMap(({ briefs, outcome, summary }) => {
    const answered = session.held
      .filter(({ brief }) => briefs.includes(brief.id))
      .map(({ brief }) => brief);
    const localOnly = answered.some(({ anchor }) => anchor?.localOnly);
    return [
      ...answered.map(({ id, from, text }) => ({
        author: from,
        text: clip(`Brief ${id}: ${text}`, REMEMBERED.characters),
        localOnly,
      })),
      {
        author: session.member,
        text: clip(
          `Report on ${briefs.join(', ')} (${outcome}): ${summary}`,
          REMEMBERED.characters,
        ),
        localOnly,
      },
    ];
  });
  return {
    ...session,
    held: session.held.filter(({ brief }) => !ids.includes(brief.id)),
    outbox: [...session.outbox, ...reports],
    memory: [...session.memory, ...remarks].slice(-REMEMBERED.remarks),
    closed: [...session.closed, ...ids].slice(-REMEMBERED.closed),
  };
}
