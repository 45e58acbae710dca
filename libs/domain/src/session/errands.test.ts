import { describe, expect, test } from 'vitest';
import { aBrief } from '../delegation/delegation.test-support.js';
import { anIssue } from '../issue/issue-story.test-support.js';
import { aDraft, DEPLOY } from '../scenario.test-support.js';
import { aSession, reports } from './session-story.test-support.js';

const a = aBrief('a', {}, { plan: 'e-1', parent: 'e-1', approvers: ['dana'] });
const b = aBrief('b', { sender: 'i-2' }, { approvers: ['pia'] });
const files = (...served: string[][]) =>
  reports({ summary: 'Filed.', issues: served.map((each) => ({ draft: aDraft(), for: each })) });
const asksFor = (action: string, ...briefs: string[]) =>
  ({ kind: 'action', action, summary: 'One serves all.', for: briefs }) as const;
const done = anIssue().atTheGate().landing();
const blocked = anIssue().attempts({ kind: 'blocked', cause: 'No access.' });

describe('issues that serve briefs', () => {
  test('go under the anchor, and inherit the approvers of the briefs that each serves', () => {
    const { errands } = aSession()
      .receives(a, b)
      .turn(files([], ['b']));
    expect(errands.map(({ filing }) => filing)).toMatchObject([
      {
        reporter: 'member:deployer',
        requesters: ['dana'],
        plan: 'e-1',
        parent: 'e-1',
        serves: ['a', 'b'],
        draft: { approvers: ['dana', 'pia'] },
      },
      { plan: '', parent: 'i-1', serves: ['b'], draft: { approvers: ['pia'] } },
    ]);
  });

  test("are for the member's own source unless they name one", () => {
    const unnamed = reports({ issues: [{ draft: aDraft({ source: '' }), for: [] }] });
    expect(
      aSession()
        .receives({ ...a, to: 'frontend' })
        .turn(unnamed).errands[0]?.filing?.draft?.source,
    ).toBe('web');
  });

  test.each([
    ['done', done, done],
    ['partial', done, blocked],
    ['failed', anIssue().cancelled(), blocked],
  ])('wake the requester once, when all are terminal: %s', (outcome, first, second) => {
    const session = aSession()
      .receives(a)
      .turn(files([], []))
      .sees(0, first)
      .sees(1, anIssue().executed());
    expect([session.reports, session.running().state.live]).toEqual([[], undefined]);
    expect(session.sees(1, second).sees(1, second).reports).toMatchObject([
      { briefs: ['a'], outcome },
    ]);
  });

  test('tell each requester only of the issues that served it', () => {
    const session = aSession()
      .receives(a, b)
      .turn(files(['a', 'b'], ['b']))
      .sees(1, blocked)
      .sees(0, done);
    expect(session.reports).toMatchObject([
      {
        briefs: ['a'],
        outcome: 'done',
        summary: expect.stringMatching(/^Filed\.\n.*is done \(commit c0ffee\).*$/),
      },
      { briefs: ['b'], outcome: 'partial', summary: expect.stringContaining('No access.') },
    ]);
  });

  test('leave the report to close the briefs that none serves', () => {
    expect(
      aSession()
        .receives(a, b)
        .turn(files(['a'])).reports,
    ).toMatchObject([{ briefs: ['b'] }]);
  });

  test.each([
    [
      'zed',
      a,
      reports({
        issues: [
          { draft: aDraft(), for: [] },
          { draft: aDraft({ assignee: 'zed' }), for: [] },
        ],
      }),
    ],
    ['no brief that you hold', a, files(['unknown'])],
    ['at most 3 deep', aBrief('deep', {}, { generation: 3 }), files([])],
  ])('are filed whole or not at all, and the member hears why: %s', (why, brief, turn) => {
    const session = aSession().receives(brief).turn(turn);
    expect(session.errands).toEqual([]);
    expect(session.state.held).toMatchObject([
      { ready: true, refusals: [{ code: 'invalid_issues', detail: expect.stringContaining(why) }] },
    ]);
  });
});

describe('an action', () => {
  test('serves several briefs, has its own approvers, and wakes the member with its result', () => {
    const session = aSession().receives(a, b).turn(asksFor('Deploy'));
    expect(session.errands).toMatchObject([
      { filing: { action: 'deploy', serves: ['a', 'b'], draft: { approvers: ['olga'] } } },
    ]);

    session.sees(0, blocked);
    expect(session.reports).toEqual([]);
    expect(session.state.held[1]?.reports).toMatchObject([
      { from: 'action:deploy', outcome: 'failed' },
    ]);
    expect(session.turn(reports()).reports).toMatchObject([{ sender: 'i-1' }, { sender: 'i-2' }]);
  });

  test('wakes the member even where an issue for the same brief has ended first', () => {
    const session = aSession()
      .receives(a)
      .turn(files([]))
      .receives(b)
      .turn(asksFor('deploy', 'a'))
      .turn(reports());
    expect(session.sees(0, done).sees(1, done).running().batches.at(-1)).toEqual(['a']);
  });

  test.each([
    ['unknown_action', 'launch', [DEPLOY]],
    ['not_allowed', 'deploy', [{ ...DEPLOY, members: ['backend'] }]],
  ])('is refused as %s', (code, name, actions) => {
    const session = aSession({ actions }).receives(a).turn(asksFor(name));
    expect([session.errands, session.state.held]).toMatchObject([
      [],
      [{ ready: true, refusals: [{ code }] }],
    ]);
  });
});
