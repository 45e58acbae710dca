import { describe, expect, test } from 'vitest';
import { issueAggregate } from '../issue/aggregate.js';
import { anIssue, IssueStory } from '../issue/issue-story.test-support.js';
import { aChange, aUser, type Settings } from '../scenario.test-support.js';
import { fileRevert, finishLanding, intendLanding } from './landing.js';

const INTENT = { oldTip: 'tip', newTip: 'c0ffee', commit: 'c0ffee' };
const UNFIT = { kind: 'unfit', cause: 'It conflicts in src/hello.ts.' } as const;
const approved = () =>
  anIssue({ approvers: ['dana'] })
    .atTheGate()
    .approvedBy('dana');

test('an issue is done when its commit has landed, and the chat and the diary hear of it', () => {
  const issue = approved().landing();
  expect([issue.standing, issue.state.commit]).toEqual(['done', 'c0ffee']);
  expect(issue.told).toEqual([
    'i-1 "Add a greeting" is done. Added it.',
    'i-1 "Add a greeting": Added it.',
  ]);
});

test('nothing lands but the change that passed the gate', () => {
  const { state, workspace } = approved();
  expect(finishLanding(state, workspace, 'another', { kind: 'landed', commit: 'c0ffee' })).toEqual(
    [],
  );
  expect(
    anIssue({ approvers: ['dana'] })
      .atTheGate()
      .landing().standing,
  ).toBe('in_review: approval dana');
});

describe('the intent', () => {
  test.each([
    ['cancelled', (issue: IssueStory) => issue.cancelled()],
    ['rejected', (issue: IssueStory) => issue.rejectedBy('dana')],
    [
      'given one more review',
      (issue: IssueStory) => issue.commented('@architect').reviewed().gated(),
    ],
  ])('is not recorded for an issue that was %s during the check', (_, meanwhile) => {
    const issue = approved();
    const built = issue.state;
    expect(intendLanding(meanwhile(issue).state, built, INTENT)).toEqual([]);
  });

  test('stays open while the source cannot say what became of it, and the issue says why, once', () => {
    const issue = approved().when((state) => intendLanding(state, state, INTENT));
    issue
      .landing({ kind: 'unconfirmed', cause: 'The remote is away.' })
      .landing({ kind: 'unconfirmed', cause: 'Still away.' });
    expect(issue.state).toMatchObject({
      intents: ['c0ffee'],
      waiting: { detail: 'The remote is away.' },
    });
    expect(issue.landing().standing).toBe('done');
  });

  test('once open, lets nothing else move the issue', () => {
    const issue = approved().when((state) => intendLanding(state, state, INTENT));
    expect(() => issue.cancelled()).toThrow('being pushed');
    expect(() => issue.rejectedBy('dana')).toThrow('being pushed');
    expect(issue.commented('@architect').standing).toBe('in_review: landing');
  });
});

test('a conflict goes back to the executor with the file names, as a round', () => {
  const issue = anIssue().atTheGate().landing(UNFIT);
  expect(issue.state).toMatchObject({
    rounds: 1,
    feedback: [expect.stringContaining('src/hello.ts')],
  });
  expect(issue.times(2, () => issue.atTheGate().landing(UNFIT)).standing).toBe(
    'in_review: human_review a fix',
  );
  expect(issue.told).toEqual([expect.stringContaining('Next: cadre reject i-1 --reason')]);
});

test.each([
  ['refused', 'blocked: landing_refused'],
  ['source_broken', 'blocked: source_broken'],
] as const)(
  '%s blames nobody, and a retry lands it with no new run or approval',
  (kind, standing) => {
    const issue = approved().landing({ kind, cause: 'notes.txt is in the way.' });
    expect([issue.standing, issue.state.rounds]).toEqual([standing, 0]);
    expect(issue.retried().gated().standing).toBe('in_review: landing');
    expect(
      issue.landing({ kind, cause: 'Again.' }).retried('Leave notes.txt alone.').standing,
    ).toBe('todo: lease');
  },
);

describe('undo', () => {
  const undone = (settings: Settings, by: string, revert?: IssueStory) => {
    const { state, workspace } = anIssue(settings);
    const change = aChange({ content: 'undone', author: '' });
    return (revert ?? new IssueStory(issueAggregate, 'i-1-undo', workspace))
      .when((each) => fileRevert(each, state, change, workspace, aUser(by)))
      .gated();
  };

  test("needs no agent, and counts as that user's approval", () => {
    const revert = undone({ approvers: ['dana'] }, 'dana');
    expect([revert.standing, revert.state.runs]).toEqual(['in_review: landing', []]);
    expect(revert.state.draft.title).toBe('Revert "Add a greeting"');
  });

  test('still needs the other approvers', () => {
    expect(undone({ approvers: ['dana', 'olga'] }, 'dana').standing).toBe(
      'in_review: approval olga',
    );
    expect(undone({ approvers: ['dana'] }, 'olga').standing).toBe('in_review: approval dana');
  });

  test('a revert that conflicts says why, and goes to no executor', () => {
    const revert = undone({}, 'dana').landing(UNFIT);
    expect([revert.standing, revert.state.note]).toEqual(['blocked: landing_refused', UNFIT.cause]);
    expect(revert.retried('Try again.').gated().standing).toBe('in_review: landing');
  });

  test('one made afresh is not held up by an answer on the old one', () => {
    const old = undone({}, 'dana')
      .landing(UNFIT)
      .commented('@architect')
      .reviewing()
      .commented('@ceo');
    expect(undone({}, 'dana', old).standing).toBe('in_review: landing');
    expect(old.state).toMatchObject({ live: undefined, summons: undefined });
  });
});
