import { MessageKind, PlanStage, Status } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { adopt } from '../issue/adoption.js';
import { anIssue, standingOf } from '../issue/issue-story.test-support.js';
import { followBlockers } from '../issue/routing.js';
import { delegatesTo, FAILED, OVER_BUDGET } from '../scenario.test-support.js';
import { anEpic, aRequest, replies, type PlanStory } from './plan-story.test-support.js';
import { markRouted } from './planning.js';
import { asChild, epicStanding } from './progress.js';

const child = (n: number, blockedBy: string[] = []) =>
  anIssue({ approvers: ['dana'] }, { id: `i-1-${n}`, blockedBy });
const running = (n: number) => child(n).running();
const gated = (n: number) => child(n).atTheGate();
const done = (n: number) => gated(n).approvedBy('dana').landing();
const blocked = (n: number) => child(n).attempts({ kind: 'blocked', cause: 'No access.' });
const cancelled = (n: number) => child(n).cancelled();
const letDown = (n: number, id: string) =>
  child(n, [id]).when((issue) => followBlockers(issue, [{ id, status: Status.BLOCKED }]));
const texts = (plan: PlanStory, kind: MessageKind) =>
  plan.messages.filter((each) => each.kind === kind).map(({ text }) => text);

test.each([
  ['done', done(1), done(2)],
  ['done', done(1), cancelled(2)],
  ['cancelled', cancelled(1), cancelled(2)],
  ['blocked: needs_help i-1-2', done(1), blocked(2)],
  ['blocked: needs_help i-1-2', cancelled(1), blocked(2)],
  ['blocked: needs_help i-1-2 i-1-1', letDown(1, 'i-1-2'), blocked(2)],
  ['in_progress', blocked(1), running(2)],
  ['in_progress', done(1), blocked(2).retried()],
  ['in_progress: approval i-1-2', done(1), gated(2)],
])('an epic follows its children: %s', (standing, first, second) => {
  expect(
    standingOf(epicStanding(anEpic().state, [asChild(first.state), asChild(second.state)])),
  ).toBe(standing);
});

describe('the one report', () => {
  test('is due when no issue is left open, and not before', () => {
    const plan = anEpic().sees(done(1));
    expect(plan.state.stage).toBe(PlanStage.UNDER_WAY);
    expect(plan.sees(blocked(2)).state.stage).toBe(PlanStage.REPORTING);
  });

  test('says what was done, what needs a person, and what comes next', () => {
    const plan = anEpic().sees(done(1), blocked(2)).orchestrated(replies('Half way.'));
    expect(texts(plan, MessageKind.REPORT)).toEqual([
      expect.stringMatching(
        /^Half way\.\n\nDone:\n- i-1-1 .*c0ffee.*\n\nBlocked.*\n- i-1-2 .*No access.*\n {2}Next: cadre issue retry i-1-2/,
      ),
    ]);
    expect(texts(plan, MessageKind.DIARY)).toHaveLength(1);
  });

  test.each([FAILED, OVER_BUDGET])('is posted from the log when the model ends $kind', (ending) => {
    const plan = anEpic().sees(done(1), cancelled(2)).orchestrated(ending);
    expect(texts(plan, MessageKind.REPORT)).toEqual([
      expect.stringMatching(/^Done:[^]*Cancelled:/),
    ]);
  });

  test('is not written again for an issue that is reopened later', () => {
    const second = blocked(2);
    const plan = anEpic().sees(done(1), second).orchestrated(replies('Half way.'));
    plan.sees(second.retried()).sees(second.atTheGate().approvedBy('dana').landing());
    expect(plan.running().state.live).toBeUndefined();
    expect(texts(plan, MessageKind.REPORT)).toHaveLength(1);
  });

  test('closes a lone issue too', () => {
    const plan = aRequest()
      .orchestrated(replies('So.', {}))
      .when((state) => markRouted(state, state));
    expect(
      texts(plan.sees(done(1)).orchestrated(replies('Done.')), MessageKind.REPORT),
    ).toHaveLength(1);
  });

  test('waits for a dependant to follow its blocker, whether that has failed or was retried', () => {
    expect(anEpic().sees(cancelled(1), child(2, ['i-1-1'])).last).not.toContainEqual(
      expect.objectContaining({ case: 'planStalled' }),
    );
    expect(anEpic().sees(done(1), letDown(2, 'i-1-1')).state.stage).toBe(PlanStage.UNDER_WAY);
    expect(anEpic().sees(cancelled(1), letDown(2, 'i-1-1')).state.stage).toBe(PlanStage.REPORTING);
  });

  test('waits for the issues that members have filed under it, even one let down from another plan', () => {
    const plan = anEpic()
      .when((state) => adopt(state, 'i-1-3', 'One more'))
      .sees(done(1), done(2));
    expect(plan.state.stage).toBe(PlanStage.UNDER_WAY);
    expect(plan.sees(letDown(3, 'i-elsewhere')).state.stage).toBe(PlanStage.REPORTING);
  });

  test('is not lost to an old look at an issue that comes late', () => {
    const first = blocked(1);
    const plan = anEpic().sees(first);
    const late = { state: first.retried().state };
    plan
      .sees(first.attempts({ kind: 'blocked', cause: 'Still no access.' }))
      .sees(late)
      .sees(done(2));
    expect(plan.state.facts).toContain('Still no access.');
  });
});

describe('the notice that only people can move a plan', () => {
  const notices = (plan: PlanStory) => texts(plan, MessageKind.NOTICE);

  test('lists what waits, once', () => {
    const first = gated(1);
    const plan = anEpic()
      .sees(first, child(2, ['i-1-1']))
      .sees(first.commented('Soon.'));
    expect(notices(plan)).toEqual([
      expect.stringMatching(
        /i-1-1 .*approval: dana.*\n {2}Next: cadre approve i-1-1\n- i-1-2 .*dependency/,
      ),
    ]);
  });

  test('is not sent while anything moves, and comes again after something has', () => {
    const plan = anEpic().sees(gated(1), running(2));
    expect(notices(plan)).toEqual([]);
    expect(notices(plan.sees(gated(2)).sees(done(1)))).toHaveLength(2);
  });

  test('counts a delegate as moving, unless what it filed waits for a person', () => {
    const plan = () =>
      anEpic()
        .when((state) => adopt(state, 'i-1-3', 'One more'))
        .sees(done(1), child(2).attempts(delegatesTo('deployer')));
    expect(notices(plan().sees(child(3, ['i-1-2'])))).toEqual([]);
    expect(notices(plan().sees(gated(3)))).toHaveLength(1);
  });
});
