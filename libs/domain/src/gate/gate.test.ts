import { AccessRole, Reason, RiskLevel, Status } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import {
  anIssue,
  NO_VERDICT,
  WANTS_CHANGES,
  type IssueStory,
} from '../issue/issue-story.test-support.js';
import { aChange, aMember, aSource, aTeam, aUser, aWorkspace } from '../scenario.test-support.js';
import { removeApprover } from './decisions.js';
import { operateGate, remindApprovers } from './gate.js';
import { isInInboxOf } from './inbox.js';

const needing = (...approvers: string[]) => anIssue({ approvers }).atTheGate();
const without = (issue: IssueStory, approver: string) =>
  issue.when((state) => removeApprover(state, issue.workspace, approver));

describe('who is required', () => {
  test("the workspace's, the source's and the issue's own, each once", () => {
    const settings = { approvers: ['dana'], sources: [aSource('api', { approvers: ['olga'] })] };
    const issue = anIssue(settings, { approvers: ['user:Dana', 'pia'] }).atTheGate();
    expect(issue.standing).toBe('in_review: approval dana olga pia');
  });

  test("a source's empty list replaces the workspace's", () => {
    const sources = [aSource('api', { replacesApprovers: true })];
    expect(anIssue({ approvers: ['dana'], sources }).atTheGate().standing).toBe(
      'in_review: landing',
    );
  });

  test.each([
    [{ paths: ['db/**'] }, 'db/users.sql', 'in_review: approval olga'],
    [{ paths: ['db/**'] }, 'src/hello.ts', 'in_review: landing'],
    [{ paths: ['db/**'], source: 'web' }, 'db/users.sql', 'in_review: landing'],
    [{ minRisk: RiskLevel.HIGH }, 'src/auth/login.ts', 'in_review: approval olga'],
    [{ minRisk: RiskLevel.HIGH }, 'src/hello.ts', 'in_review: landing'],
  ])('the rule %j on a change to %s', (rule, path, standing) => {
    const approverRules = [
      { paths: [], minRisk: RiskLevel.UNSPECIFIED, source: '', approvers: ['olga'], ...rule },
    ];
    expect(anIssue({ approverRules }).atTheGate(aChange({ paths: [path] })).standing).toBe(
      standing,
    );
  });

  test('a rule sees the path that a file was moved away from', () => {
    const approverRules = [
      { paths: ['db/**'], minRisk: RiskLevel.UNSPECIFIED, source: '', approvers: ['olga'] },
    ];
    const change = aChange();
    change.files[0]!.previousPath = 'db/users.sql';
    expect(anIssue({ approverRules }).atTheGate(change).standing).toBe('in_review: approval olga');
  });

  test('approvers stay attached when the config drops them', () => {
    const issue = anIssue({ approvers: ['dana'] })
      .executed()
      .reviewed();
    expect(issue.when((state) => operateGate(state, aWorkspace())).standing).toBe(
      'in_review: approval dana',
    );
  });
});

describe('passing', () => {
  test('with no approvers it passes, and with no diff the issue is then done', () => {
    expect(needing().standing).toBe('in_review: landing');
    expect(anIssue().atTheGate(aChange({ paths: [] })).standing).toBe('done');
  });

  test('it takes them all, and holds no lease meanwhile', () => {
    const issue = needing('dana', 'olga').approvedBy('dana');
    expect(issue.standing).toBe('in_review: approval olga');
    expect(issue.state.lease.stage).toBe('none');
    expect(issue.approvedBy('olga').standing).toBe('in_review: landing');
  });

  test('a group takes any one of its people, or as many different ones as it states', () => {
    const [dana, olga] = [aUser('dana', 'leads'), aUser('olga', 'leads')];
    expect(needing('group:leads').approvedBy(olga).standing).toBe('in_review: landing');

    const issue = needing('group:leads:2').approvedBy(dana).approvedBy(dana);
    expect(issue.standing).toBe('in_review: approval group:leads:2');
    expect(issue.approvedBy(olga).standing).toBe('in_review: landing');
  });

  test('an approval during review counts, and skips no review', () => {
    const issue = anIssue({ approvers: ['dana'] })
      .executed()
      .approvedBy('dana');
    expect(issue.standing).toBe('in_review: review code-reviewer');
    expect(issue.reviewed().gated().standing).toBe('in_review: landing');
  });

  test('silent approvers are reminded once, when it is time', () => {
    const issue = needing('dana');
    const due = issue.state.updatedAt + issue.workspace.config.remindAfterMs;
    expect(remindApprovers(issue.state, due - 1)).toEqual([]);
    expect(issue.when((state) => remindApprovers(state, due)).told).toEqual([
      expect.stringContaining('still needs the approval of dana'),
    ]);
    expect(remindApprovers(issue.state, due * 2)).toEqual([]);
  });
});

describe('a rejection', () => {
  test('blocks whatever anyone else says', () => {
    const issue = needing('dana', 'olga').rejectedBy('dana');
    expect(issue.approvedBy('olga').standing).toBe('blocked: rejected dana');
    const group = needing('group:leads').rejectedBy(aUser('dana', 'leads'));
    expect(group.approvedBy(aUser('olga', 'leads')).standing).toBe('blocked: rejected dana');
  });

  test('stops a change that is queued to land, and a review under way', () => {
    expect(needing('dana').approvedBy('dana').rejectedBy('dana').standing).toBe(
      'blocked: rejected dana',
    );
    expect(
      anIssue({ approvers: ['dana'] })
        .executed()
        .reviewing()
        .rejectedBy('dana').state.live,
    ).toBeUndefined();
  });

  test('is lifted by its approver, and the issue goes on where it was', () => {
    expect(needing('dana').rejectedBy('dana').approvedBy('dana').standing).toBe(
      'in_review: landing',
    );
    const early = anIssue({ approvers: ['dana'] })
      .executed()
      .rejectedBy('dana');
    expect(early.approvedBy('dana').standing).toBe('in_review: review code-reviewer');
  });

  test('stands when a retry yields the same contents, on any base, and falls with others', () => {
    const issue = needing('dana').rejectedBy('dana').retried();
    expect(issue.state.feedback).toEqual(['Rejected by dana: Not like this.']);
    expect(issue.atTheGate(aChange({ base: 'newer' })).standing).toBe('blocked: rejected dana');
    expect(issue.retried().atTheGate(aChange({ content: 'two' })).standing).toBe(
      'in_review: approval dana',
    );
  });

  test('needs a reason', () => {
    expect(() => needing('dana').rejectedBy('dana', ' ')).toThrow('needs a reason');
  });
});

describe('the digest', () => {
  test('a stale one is refused', () => {
    expect(() => needing('dana').approvedBy('dana', 'older')).toThrow(
      expect.objectContaining({ code: 'stale_digest' }),
    );
  });

  test('a new change voids the approvals of the old one', () => {
    const issue = needing('dana')
      .approvedBy('dana')
      .landing({ kind: 'unfit', cause: 'It conflicts.' });
    expect(() => issue.approvedBy('dana')).toThrow('no change that awaits a decision');
    expect(issue.atTheGate(aChange({ content: 'two' })).standing).toBe('in_review: approval dana');
  });
});

describe('who decides', () => {
  test.each(['olga', 'admin'])('%s cannot decide for dana', (user) => {
    expect(() => needing('dana').approvedBy(user)).toThrow('is not an approver');
  });

  test('a user is not the member of the same name', () => {
    expect(() => needing('member:architect').approvedBy('architect')).toThrow('is not an approver');
  });

  test('a member decides in a review run, ahead of people', () => {
    const issue = needing('dana', 'member:architect');
    expect(issue.standing).toBe('in_review: approval member:architect');
    expect(issue.reviewed().gated().standing).toBe('in_review: approval dana');
    expect(needing('member:architect').reviewed(WANTS_CHANGES).gated().standing).toBe(
      'blocked: rejected architect',
    );
  });

  const members = aTeam(
    'ceo',
    'code-reviewer',
    'backend',
    aMember('architect', { runtime: 'forge' }),
  );
  test.each([
    ['executed the issue', () => needing('member:backend')],
    [
      'stays silent',
      () => needing('member:architect').reviewed(NO_VERDICT).reviewed(NO_VERDICT).gated(),
    ],
    [
      'can only advise',
      () =>
        anIssue({ members, approvers: ['member:architect'] })
          .atTheGate()
          .reviewed()
          .gated(),
    ],
    [
      'asked for the work and is barred',
      () => anIssue({ approvers: ['dana'], requesterMayApprove: false }).atTheGate(),
    ],
  ])('an admin decides in place of one who %s', (_, given) => {
    const issue = given();
    expect(issue.state.waiting).toMatchObject({
      needsPerson: true,
      detail: expect.stringContaining('An admin'),
    });
    expect(() => issue.approvedBy('dana')).toThrow(expect.objectContaining({ code: 'forbidden' }));
    expect(issue.approvedBy('admin').standing).toBe('in_review: landing');
  });

  test('a barred requester cannot approve through a group, or settle a parked review', () => {
    const settings = { approvers: ['group:leads'], requesterMayApprove: false };
    expect(() => anIssue(settings).atTheGate().approvedBy(aUser('dana', 'leads'))).toThrow(
      'requester_may_approve',
    );
    expect(() =>
      anIssue({ ...settings, members: aTeam('backend') })
        .executed()
        .approvedBy('dana'),
    ).toThrow('requester_may_approve');
  });

  test('removing an approver removes the wait for them, their rejection and their run', () => {
    expect(without(needing('dana'), 'Dana').standing).toBe('in_review: landing');
    expect(without(needing('dana', 'olga').rejectedBy('dana'), 'dana').standing).toBe(
      'in_review: approval olga',
    );
    expect(
      without(needing('member:architect').reviewing(), 'member:architect').state.live,
    ).toBeUndefined();
    expect(() => without(needing('dana'), 'olga')).toThrow('not among its approvers');
  });
});

test('the inbox shows an approval to those who can still give it', () => {
  const { state } = needing('group:leads:2').approvedBy(aUser('dana', 'leads'));
  const shown = { ...state, decisions: state.gate.decisions };
  const viewer = { ...aUser('vic', 'leads'), role: AccessRole.VIEWER };
  const callers = [
    aUser('dana', 'leads'),
    aUser('olga', 'leads'),
    aUser('pia'),
    aUser('admin'),
    viewer,
  ];
  expect(callers.filter((caller) => isInInboxOf(caller, shown)).map(({ user }) => user)).toEqual([
    'olga',
  ]);
});

test('the inbox shows a pause only to those who can lift it', () => {
  const waiting = { reason: Reason.PAUSED, on: [], detail: '', needsPerson: true };
  const paused = { status: Status.TODO, waiting, decisions: [] };
  expect([isInInboxOf(aUser('dana'), paused), isInInboxOf(aUser('admin'), paused)]).toEqual([
    false,
    true,
  ]);
});
