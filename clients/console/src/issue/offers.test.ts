import { create } from '@bufbuild/protobuf';
import { AccessRole, ConfigSchema, IssueSchema, Reason, Status, Verdict } from '@cadre/contracts';
import { A_FIX, mayCall, type MethodName } from '@cadre/domain';
import { expect, test } from 'vitest';
import { offersFor } from './offers.js';

const { VIEWER, CONTRIBUTOR, APPROVER, ADMIN } = AccessRole;
const { TODO, IN_REVIEW, BLOCKED, DONE, CANCELLED } = Status;
const waiting = (status: Status, reason: Reason, ...on: string[]) => ({
  status,
  waiting: { reason, on },
});
const by = (user: string, verdict: Verdict) => ({ decisions: [{ by: `user:${user}`, verdict }] });
const AT_GATE = waiting(IN_REVIEW, Reason.APPROVAL, 'group:leads:2');
const REJECTED = waiting(BLOCKED, Reason.REJECTED);

test.each([
  ['an approver at the gate', APPROVER, AT_GATE, 'approve reject cancel'],
  ['a barred requester', APPROVER, { ...AT_GATE, requesters: ['me'] }, 'reject cancel'],
  ['a contributor at the gate', CONTRIBUTOR, AT_GATE, 'cancel'],
  ['a viewer at the gate', VIEWER, AT_GATE, ''],
  ['one who has decided', APPROVER, { ...AT_GATE, ...by('me', Verdict.APPROVE) }, 'cancel'],
  ['an admin who is not asked', ADMIN, waiting(IN_REVIEW, Reason.APPROVAL, 'other'), 'cancel'],
  ['a parked review', APPROVER, waiting(IN_REVIEW, Reason.HUMAN_REVIEW), 'approve reject cancel'],
  [
    'a change that cannot land',
    APPROVER,
    waiting(IN_REVIEW, Reason.HUMAN_REVIEW, A_FIX),
    'reject cancel',
  ],
  [
    'their own rejection',
    APPROVER,
    { ...REJECTED, ...by('me', Verdict.REJECT) },
    'retry approve cancel',
  ],
  ['a rejected revert', APPROVER, { ...REJECTED, reverts: 'i-2' }, 'cancel'],
  [
    'a failed blocker',
    CONTRIBUTOR,
    waiting(BLOCKED, Reason.BLOCKER_FAILED, 'i-2'),
    'unblock cancel',
  ],
  ['a question', CONTRIBUTOR, waiting(TODO, Reason.QUESTION), 'answer cancel'],
  ['a pause', ADMIN, waiting(TODO, Reason.PAUSED), 'resume cancel'],
  ['a landed change', APPROVER, { status: DONE, commit: 'abc' }, 'undo'],
  ['a cancelled issue', CONTRIBUTOR, { status: CANCELLED }, 'retry'],
  ['an epic whose issue is at the gate', APPROVER, { ...AT_GATE, id: 'e-1' }, 'cancel'],
])('what is offered for %s', (_, role, issue, offers) => {
  const viewer = {
    ...{ user: 'me', role, groups: ['leads'], paused: false, archived: false },
    config: create(ConfigSchema, { requesterMayApprove: false }),
    may: (method: MethodName) => mayCall(role, method),
  };
  expect(offersFor(create(IssueSchema, { id: 'i-1', ...issue }), viewer).join(' ')).toBe(offers);
});
