import { Autonomy, Reason, RiskLevel, SourceRole, Status, Verdict } from '@cadre/contracts';
import type { Caller } from '../access/token.js';
import { asUser } from '../actors.js';
import type { Decide } from '../aggregate.js';
import { chatAggregate as chats } from '../chat/chat.js';
import { decide, removeApprover } from '../gate/decisions.js';
import { issueAggregate as issues } from '../issue/aggregate.js';
import { comment } from '../issue/comments.js';
import { BY_A_PERSON, fileIssue, settleDraft } from '../issue/filing.js';
import { isFinished, isTerminal, waitsFor, type Issue } from '../issue/issue.js';
import { cancel, dropBlocker, mayCancel, retry, start } from '../issue/steering.js';
import { fileRevert, revertIdOf } from '../landing/landing.js';
import { planAggregate as plans } from '../plan/plan.js';
import { acceptPlan, cancelPlan, makeRequest } from '../plan/planning.js';
import { aChange, aMember, aSource, aUser, aWorkspace } from '../scenario.test-support.js';
import type { Workspace } from '../workspace/workspace.js';
import { drafts, mention, unlessRefused } from './agents.test-support.js';
import type { Dice } from './dice.test-support.js';
import type { World } from './world.test-support.js';

const USERS: [Caller, ...Caller[]] = [
  aUser('dana', 'leads'),
  aUser('olga', 'leads'),
  aUser('admin'),
];
const APPROVERS = ['dana', 'group:leads:2', 'member:architect', 'member:backend'];

export function randomWorkspace(dice: Dice): Workspace {
  const others = dice.some(
    ['code-reviewer', 'backend', 'frontend', 'deployer', 'architect', 'qa'],
    80,
  );
  return aWorkspace({
    members: ['ceo', ...others].map((id) =>
      aMember(id, {
        runtime: dice.chance(12) ? 'forge' : 'premium',
        reportsTo: id === 'backend' && others.includes('architect') ? 'architect' : '',
      }),
    ),
    sources: [
      aSource('api', { exclusive: dice.chance(20) }),
      aSource('web', {
        role: SourceRole.FRONTEND,
        repo: dice.pick(['/repos/api', '/repos/web']),
        localOnly: dice.chance(10),
      }),
    ],
    autonomy: dice.pick([Autonomy.LOW, Autonomy.MEDIUM, Autonomy.HIGH]),
    approvers: dice.some(APPROVERS, 20),
    approverRules: dice.some(
      [{ paths: ['db/**'], minRisk: RiskLevel.UNSPECIFIED, approvers: ['olga'], source: '' }],
      30,
    ),
    requesterMayApprove: dice.chance(80),
    planApproval: dice.chance(20),
    localRuntime: dice.pick(['', 'forge']),
    premiumFallback: dice.chance(75),
    maxRounds: 1 + dice.below(2),
    maxDelegationDepth: 1 + dice.below(3),
  });
}

export function request(world: World): void {
  const chat = world.load(chats, `c-${world.dice.below(2)}`);
  world.change(plans, `e-${world.commits.length}`, () =>
    makeRequest(chat, 'dana', 'Greet people.'),
  );
}

/** Somebody does something, whether or not it makes sense just now. */
export function meddle(world: World): void {
  const { dice, workspace } = world;
  const caller = dice.pick(USERS);
  const by = asUser(caller.user);
  const board = world.all(issues);
  const target = dice.pick(dice.chance(80) ? board.filter((issue) => !isFinished(issue)) : board);
  const plan = dice.pick(world.all(plans));
  const steer = (rule: Decide<Issue>) => () => target && world.change(issues, target.id, rule);
  const decides = (verdict: Verdict.APPROVE | Verdict.REJECT) => (issue: Issue) =>
    decide(issue, workspace, caller, {
      verdict,
      reason: 'Because.',
      digest: dice.chance(90) ? (issue.change?.digest ?? '') : 'one@old',
    });
  unlessRefused(() =>
    dice.weighted<unknown>(
      [8, steer(decides(Verdict.APPROVE))],
      [4, steer(decides(Verdict.REJECT))],
      [
        8,
        steer((issue) => comment(issue, workspace, by, dice.chance(75) ? mention(world) : 'Yes.')),
      ],
      [6, steer((issue) => retry(issue, by, dice.pick(['', 'Try this.'])))],
      [2, steer((issue) => cancel(issue, by, ''))],
      [2, steer(start)],
      [1, steer((issue) => dropBlocker(issue, issue.blockers[0] ?? ''))],
      [1, steer((issue) => removeApprover(issue, workspace, dice.pick(APPROVERS) ?? ''))],
      [2, () => undo(world, caller)],
      [1, () => request(world)],
      [1, () => file(world, caller, target)],
      [
        2,
        () => plan && world.change(plans, plan.id, (current) => acceptPlan(current, workspace, [])),
      ],
      [
        1,
        () =>
          plan &&
          dice.chance(50) &&
          world.change(plans, plan.id, (current) => cancelPlan(current, by, '')),
      ],
      [
        1,
        () =>
          dice.chance(30) &&
          world.change(chats, 'c-0', () => [{ case: 'chatArchived', value: {} }]),
      ],
      [workspace.paused ? 12 : 1, () => setPaused(world, !workspace.paused)],
    ),
  );
}

export function setPaused(world: World, paused: boolean): void {
  const resumed = world.workspace.paused && !paused;
  world.workspace = { ...world.workspace, paused };
  if (resumed) world.sweep('all duties');
}

/** People do what each issue asks of them, and cancel what they cannot settle. False when nothing asks. */
export function attendToInbox(world: World): boolean {
  const { workspace, commits } = world;
  const before = commits.length;
  for (const { id } of world.all(plans))
    unlessRefused(() => world.change(plans, id, (plan) => acceptPlan(plan, workspace, [])));
  for (const issue of world
    .all(issues)
    .filter((each) => !isTerminal(each) && each.waiting?.needsPerson)) {
    const steer = (rule: Decide<Issue>): unknown =>
      unlessRefused(() => world.change(issues, issue.id, rule));
    const approval = {
      verdict: Verdict.APPROVE,
      digest: issue.change?.digest ?? '',
      reason: '',
    } as const;
    if (waitsFor(issue, Reason.BACKLOG)) steer(start);
    else if (waitsFor(issue, Reason.QUESTION))
      steer((now) => comment(now, workspace, 'user:dana', 'Yes.'));
    else for (const user of USERS) steer((now) => decide(now, workspace, user, approval));
    steer((now) =>
      now.waiting === issue.waiting && mayCancel(now) ? cancel(now, 'user:dana', '') : [],
    );
  }
  return commits.length > before;
}

function file(world: World, { user }: Caller, blocker: Issue | undefined): void {
  for (const asked of drafts(world, 1)) {
    const draft = settleDraft(
      { ...asked, blockedBy: blocker ? [blocker.id] : [] },
      world.workspace,
    );
    const filing = { ...BY_A_PERSON, draft, reporter: asUser(user), requesters: [user] };
    world.change(issues, `i-own${world.commits.length}`, (issue) =>
      fileIssue(issue, filing, world.workspace, {}),
    );
  }
}

function undo(world: World, caller: Caller): void {
  const landed = world.dice.pick(world.all(issues).filter(({ commit }) => commit));
  if (!landed) return;
  world.change(issues, revertIdOf(landed.id), (revert) =>
    revert.version > 0 && (!isTerminal(revert) || revert.status === Status.DONE)
      ? []
      : fileRevert(
          revert,
          landed,
          aChange({ content: 'undone', author: '' }),
          world.workspace,
          caller,
        ),
  );
}
