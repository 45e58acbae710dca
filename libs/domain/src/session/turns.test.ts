import { describe, expect, test } from 'vitest';
import { sessionMessages } from '../chat/diary.js';
import { takeReport } from '../delegation/delegation.js';
import { aBrief, reportOn } from '../delegation/delegation.test-support.js';
import {
  aTeam,
  aWorkspace,
  delegatesTo,
  FAILED,
  INTERRUPTED,
  OVER_BUDGET,
} from '../scenario.test-support.js';
import { markPosted } from './mail.js';
import { aSession, reports } from './session-story.test-support.js';
import { claimTurn, finishTurn } from './turns.js';

const a = aBrief('a');
const b = aBrief('b', { sender: 'i-2', from: 'frontend', chain: ['frontend'] });
const c = aBrief('c', { sender: 'i-3' });
const asks = (member: string, ...briefs: string[]) => ({ ...delegatesTo(member), for: briefs });

describe('batches', () => {
  test('briefs that arrive during a turn all go into the next, together and in order', () => {
    const session = aSession().receives(a).running().receives(c, b);
    expect(claimTurn(session.state, session.workspace, 'rival')).toEqual([]);
    expect(session.turn(reports()).running().batches).toEqual([['a'], ['c', 'b']]);
  });

  test('a brief that is delivered twice is taken once, even after it was closed', () => {
    const session = aSession().receives(a, a).turn(reports()).receives(a).running();
    expect(session.batches).toEqual([['a']]);
  });

  test('what comes from a local-only source has a turn of its own, on the Forge', () => {
    const session = aSession()
      .receives(a, aBrief('local', {}, { localOnly: true }), b)
      .turn(reports())
      .turn(reports());
    expect(session.batches).toEqual([['a', 'b'], ['local']]);
    expect(session.state.runs.map(({ runtime }) => runtime)).toEqual(['premium', 'forge']);
  });

  test('a pause starts no turn, and a member who has left answers with a failure', () => {
    expect(
      claimTurn(aSession().receives(a).state, { ...aWorkspace(), paused: true }, 'worker'),
    ).toEqual([]);
    expect(
      aSession({ members: aTeam('ceo') })
        .receives(a)
        .running().reports,
    ).toMatchObject([{ outcome: 'failed' }]);
  });
});

describe('a report', () => {
  test('with no `for` closes the whole batch, once for each requester', () => {
    const sameIssue = aBrief('d', { from: 'architect' });
    const session = aSession().receives(a, b, aBrief('a2'), sameIssue).turn(reports());
    expect(session.reports).toMatchObject([
      { sender: 'i-1', briefs: ['a', 'a2'], from: 'deployer', summary: 'It is live.' },
      { sender: 'i-2', briefs: ['b'] },
      { sender: 'i-1', briefs: ['d'] },
    ]);
  });

  test('with `for` closes those, and leaves the others to the next turn', () => {
    const session = aSession()
      .receives(a, b)
      .turn(reports({ for: ['b', 'unknown'] }));
    expect(session.reports).toMatchObject([{ briefs: ['b'] }]);
    expect(session.running().batches).toEqual([['a', 'b'], ['a']]);
  });

  test('that leaves a brief open for three turns wakes its requester with a failure', () => {
    const session = aSession()
      .receives(a)
      .times(2, (each) => each.turn(reports({ for: ['unknown'] })));
    expect(session.reports).toEqual([]);
    expect(session.turn(reports({ for: ['unknown'] })).reports).toMatchObject([
      { briefs: ['a'], outcome: 'failed' },
    ]);
  });

  test.each([FAILED, OVER_BUDGET])(
    'is a failure for the whole batch when the turn ends $kind',
    (ending) => {
      const failure = { outcome: 'failed', summary: expect.stringContaining(ending.cause) };
      expect(aSession().receives(a, b).turn(ending).reports).toMatchObject([failure, failure]);
    },
  );

  test('of an interrupted turn is dropped, and the turn is taken again for free', () => {
    const session = aSession()
      .receives(a)
      .times(4, (each) => each.turn(INTERRUPTED))
      .running();
    expect(
      finishTurn(session.state, session.workspace, { run: 's-deployer-r1', ending: reports() }),
    ).toEqual([]);
    expect([session.reports, session.state.batch]).toEqual([[], ['a']]);
  });

  test('stays in the outbox until that very report is posted', () => {
    const session = aSession().receives(a).turn(reports());
    const posted = session.state;
    session
      .receives(b)
      .turn(reports())
      .when((state) => markPosted(state, posted));
    expect(session.state.outbox).toMatchObject([{ briefs: ['b'] }]);
  });

  test('goes in the diary only when it asks to, and once for all its requesters', () => {
    const entries = (diary: boolean) =>
      sessionMessages(undefined, aSession().receives(a, b).turn(reports({ diary })).last);
    expect(entries(false)).toEqual([]);
    expect(entries(true)).toMatchObject([{ author: 'member:deployer', text: 'It is live.' }]);
  });

  test('is remembered with its brief, the oldest being forgotten', () => {
    const session = aSession();
    for (let n = 1; n <= 50; n++) session.receives({ ...a, id: `rq-${n}` }).turn(reports());
    expect(session.state.memory.slice(-2).map(({ text }) => text)).toEqual([
      'Brief rq-50: Please deploy.',
      'Report on rq-50 (done): It is live.',
    ]);
    expect([session.state.memory.length, session.batches.length]).toEqual([40, 50]);
  });
});

describe('delegating further', () => {
  test('the brief sleeps while the member serves others, and wakes with the report', () => {
    const session = aSession().receives(a).turn(asks('architect')).receives(b).turn(reports());
    const report = reportOn(session.state.delegation.pending[0]);
    expect(session.running().state.live).toBeUndefined();

    session
      .times(2, (each) => each.when(({ delegation }) => takeReport(delegation, report)))
      .turn(reports());
    expect(session.batches).toEqual([['a'], ['b'], ['a']]);
    expect(session.reports.at(-1)?.beneath).toEqual(['architect (done): It is live.']);
  });

  test('the chain is that of the briefs that it is for', () => {
    expect(aSession().receives(a, b).turn(asks('frontend')).state.held[0]?.refusals).toMatchObject([
      { code: 'cycle' },
    ]);
    expect(
      aSession().receives(a, b).turn(asks('frontend', 'a')).state.delegation.pending,
    ).toMatchObject([{ chain: ['backend', 'deployer'], serves: ['a'] }]);
  });

  test('a brief is passed on five times, refusals included, and then needs help', () => {
    const session = aSession()
      .receives(a)
      .times(5, (each) => each.turn(asks('zed')));
    expect(session.reports).toEqual([]);
    expect(session.turn(asks('architect')).reports).toMatchObject([{ outcome: 'blocked' }]);
    expect(session.state.delegation.pending).toEqual([]);
  });
});
