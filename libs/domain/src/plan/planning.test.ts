import { MessageKind, PlanStage, Priority, RunOutcome } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { chatAggregate } from '../chat/chat.js';
import { heldForPlan } from '../issue/adoption.js';
import { BY_A_PERSON } from '../issue/filing.js';
import {
  aDraft,
  aSource,
  aWorkspace,
  FAILED,
  INTERRUPTED,
  OVER_BUDGET,
  Story,
} from '../scenario.test-support.js';
import { claimOrchestration, finishOrchestration } from './orchestration.js';
import { childIds, epicOf } from './plan-ids.js';
import { anEpic, aRequest, replies } from './plan-story.test-support.js';
import {
  acceptPlan,
  cancelPlan,
  enforceRequest,
  filingsOf,
  makeRequest,
  markRouted,
  refusePlan,
} from './planning.js';
import { settlePlan } from './validation.js';

const INVALID = replies('So.', { assignee: 'zed' });
const awaiting = () => aRequest({ planApproval: true }).orchestrated(replies('So.', {}, {}));

describe('a request', () => {
  test('is refused when blank, past its limit, or in an archived chat', () => {
    const archived = new Story(chatAggregate, 'c-1').given({ case: 'chatArchived', value: {} });
    expect(() => enforceRequest(' ')).toThrow('needs some text');
    expect(() => enforceRequest('x'.repeat(256 * 1024 + 1))).toThrow('message: at most 256 KiB');
    expect(() => makeRequest(archived.state, 'dana', 'Hello')).toThrow('archived');
  });

  test('may get an answer and no issue', () => {
    const plan = aRequest().orchestrated(replies('It does already.'));
    expect(plan.messages).toMatchObject([
      { kind: MessageKind.REPLY, author: 'member:ceo', text: 'It does already.' },
    ]);
    expect(plan.running().state.live).toBeUndefined();
  });

  test('may get a question, which its run records as one', () => {
    const plan = aRequest().orchestrated({ ...replies('Whom?'), isQuestion: true });
    expect(plan.messages).toMatchObject([{ kind: MessageKind.REPLY, text: 'Whom?' }]);
    expect(plan.state.runs).toMatchObject([{ outcome: RunOutcome.QUESTION }]);
  });

  test('one issue has no epic, and several have', () => {
    expect(epicOf(aRequest().orchestrated(replies('So.', {})).state)).toBe('');
    expect([epicOf(anEpic().state), ...childIds(anEpic().state)]).toEqual([
      'e-1',
      'i-1-1',
      'i-1-2',
    ]);
  });

  test('is planned on the Forge if any source is local only, and not at all in a pause', () => {
    const sources = [aSource('api'), aSource('vault', { localOnly: true })];
    expect(aRequest({ sources }).running().state.live).toMatchObject({
      runtime: 'forge',
      name: 'c-1/orchestrator e-1',
    });
    expect(
      claimOrchestration(aRequest().state, { ...aWorkspace(), paused: true }, 'worker'),
    ).toEqual([]);
  });
});

describe('validation', () => {
  const settled = (...drafts: object[]) =>
    settlePlan(
      drafts.map((each) => aDraft(each)),
      aWorkspace(),
    );

  test.each([
    ['no member "zed"', [{ assignee: 'zed' }]],
    ['orchestrator', [{ assignee: 'ceo' }]],
    ['mobile', [{ source: 'mobile' }]],
    ['same key', [{ key: 'a' }, { key: 'a' }]],
    ['"b", which is no key', [{ key: 'a', blockedBy: ['b'] }]],
    ['cycle among a', [{ key: 'a', blockedBy: ['a'] }]],
    [
      'cycle among a, b',
      [{ key: 'a', blockedBy: ['b'] }, { key: 'b', blockedBy: ['a'] }, { key: 'c' }],
    ],
    ['issues in a plan: at most 200', Array<object>(201).fill({})],
  ])('refuses the whole plan: %s', (message, drafts) => {
    expect(() => settled(...drafts)).toThrow(message);
  });

  test('names every error at once, and takes 200 issues', () => {
    expect(() => settled({ assignee: 'zed' }, { title: '' })).toThrow(
      /issue "1".*zed.*issue "2".*title/,
    );
    expect(settled(...Array<object>(200).fill({}))).toHaveLength(200);
  });

  test('an invalid plan goes back with its errors twice, and then the chat is told', () => {
    const plan = aRequest().orchestrated(INVALID).orchestrated(INTERRUPTED).orchestrated(FAILED);
    expect(plan.state.feedback).toEqual([expect.stringContaining('zed'), FAILED.cause]);
    expect(plan.messages).toEqual([]);

    plan.orchestrated(INVALID);
    expect(plan.state).toMatchObject({ stage: PlanStage.FAILED, issues: [] });
    expect(plan.messages).toMatchObject([
      { kind: MessageKind.NOTICE, text: expect.stringContaining('zed') },
    ]);
  });

  test('planning over budget is not tried again', () => {
    expect(aRequest().orchestrated(OVER_BUDGET).state.stage).toBe(PlanStage.FAILED);
  });
});

describe('a valid plan', () => {
  test('gets no second set of issues from a run that was taken over', () => {
    const plan = aRequest()
      .orchestrated(INTERRUPTED)
      .orchestrated(replies('So.', {}, {}));
    const late = { run: plan.state.runs[0]!.id, ending: replies('Other words.', {}) };
    expect(finishOrchestration(plan.state, plan.workspace, late)).toEqual([]);
  });

  test('is filed blockers first, then by priority, under ids that follow from its own', () => {
    const { state } = aRequest().orchestrated(
      replies(
        'So.',
        { key: 'ui', blockedBy: ['api'] },
        { key: 'api' },
        { priority: Priority.HIGH },
      ),
    );
    expect(filingsOf(state).map(({ id, filing }) => [id, ...filing.draft.blockedBy])).toEqual([
      ['i-1-3'],
      ['i-1-2'],
      ['i-1-1', 'i-1-2'],
    ]);
    expect(filingsOf(state)[0]?.filing).toMatchObject({
      reporter: 'member:ceo',
      requesters: ['dana'],
      chat: 'c-1',
      parent: 'e-1',
    });
  });

  test('that is cancelled while it is being filed goes to the router again', () => {
    const plan = aRequest().orchestrated(replies('So.', {}, {}));
    const seen = plan.state;
    expect(
      markRouted(plan.when((state) => cancelPlan(state, 'user:dana', '')).state, seen),
    ).toEqual([]);
  });
});

describe('with plan_approval', () => {
  test('nothing is filed until a user accepts, once', () => {
    const plan = awaiting();
    expect([childIds(plan.state), plan.state.unrouted]).toEqual([[], false]);
    expect(plan.messages.at(-1)?.text).toContain('cadre plan accept e-1');
    expect(
      childIds(plan.when((state) => acceptPlan(state, plan.workspace, [])).state),
    ).toHaveLength(2);
    expect(() => acceptPlan(plan.state, plan.workspace, [])).toThrow('does not wait for approval');
  });

  test('an edit replaces the plan, and is validated too', () => {
    const plan = awaiting();
    expect(() => acceptPlan(plan.state, plan.workspace, [aDraft({ assignee: 'zed' })])).toThrow(
      'zed',
    );
    plan.when((state) => acceptPlan(state, plan.workspace, [aDraft({ title: 'Only this' })]));
    expect(plan.state.issues).toMatchObject([{ title: 'Only this' }]);
  });

  test('a refusal files nothing, and comes too late for a plan under way', () => {
    const plan = awaiting().when((state) => refusePlan(state, 'dana', 'Not now.'));
    expect([childIds(plan.state), plan.messages.at(-1)?.text]).toEqual([
      [],
      'The plan was refused by dana: Not now.',
    ]);
    expect(() => refusePlan(anEpic().state, 'dana', '')).toThrow('too late');
  });
});

test.each([
  ['is under way', false, anEpic()],
  ['is being made', false, aRequest()],
  ['is being made, for approval', true, aRequest({ planApproval: true })],
  ['awaits approval', true, awaiting()],
  ['was refused', true, aRequest().when((plan) => refusePlan(plan, 'dana', ''))],
  ['was cancelled', true, anEpic().when((plan) => cancelPlan(plan, 'user:dana', ''))],
])(
  "a member's issue under a plan that %s waits in the backlog: %s",
  (_, held, { state, workspace }) => {
    const filing = {
      ...BY_A_PERSON,
      draft: aDraft(),
      reporter: 'member:backend',
      requesters: ['dana'],
    };
    expect(heldForPlan(filing, state, workspace).draft.backlog).toBe(held);
    expect(heldForPlan({ ...filing, shares: 'i-1' }, state, workspace).draft.backlog).toBe(false);
  },
);
