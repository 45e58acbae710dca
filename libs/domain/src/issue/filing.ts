import { Priority, Reason, Tier, type Fact, type IssueFiled, type Plain } from '@cadre/contracts';
import { canonicalApprover, parseApprover } from '../config/index.js';
import { approversAtFiling } from '../gate/approvers.js';
import { byteLength, enforceLimit } from '../limits.js';
import { normaliseWritePath } from '../paths/index.js';
import { Refusal } from '../refusal.js';
import { assessRisk } from '../risk/index.js';
import { chooseSource } from '../sources/index.js';
import { findMember, orchestratorOf } from '../team/index.js';
import { clip, distinct, listed, oneLine } from '../text.js';
import { memberWithId, sourceNamed, type Workspace } from '../workspace/workspace.js';
import { decideInTurn } from './evolve.js';
import { changedPaths, type Draft, type Issue } from './issue.js';
import { enqueue, wait } from './moves.js';
import { assignOwner, type Workload } from './routing.js';

/** Checks a draft and gives it its source and canonical names, or refuses it. */
export function settleDraft(draft: Draft, workspace: Workspace): Draft {
  const title = oneLine(draft.title);
  if (title === '') throw new Refusal('invalid', 'an issue needs a title');
  enforceLimit('title', title.length > 2_000 ? title.length : Array.from(title).length);
  enforceLimit('description', byteLength(draft.body));
  enforceLimit('write paths', draft.writePaths.length);
  enforceLimit('blockers', draft.blockedBy.length);
  enforceLimit(
    'labels, paths and check',
    byteLength(
      [...draft.labels, ...draft.writePaths, ...draft.approvers, draft.check, draft.key].join(),
    ),
  );
  return {
    ...draft,
    title,
    source: chooseSource(draft, workspace.config.sources).name,
    assignee: draft.assignee && executorNamed(draft.assignee, workspace),
    labels: distinct(draft.labels.map(oneLine).filter(Boolean)),
    writePaths: distinct(draft.writePaths.map(normaliseWritePath)),
    check: draft.check.trim(),
    blockedBy: distinct(draft.blockedBy),
    approvers: draft.approvers.map((approver) => approverNamed(approver, workspace)),
    priority: draft.priority in Priority ? draft.priority || Priority.NORMAL : Priority.NORMAL,
    tier: draft.tier || Tier.ECONOMY,
  };
}

function executorNamed(name: string, { config }: Workspace): string {
  const member = findMember(config.members, name);
  if (!member)
    throw new Refusal(
      'invalid',
      `there is no member "${clip(name, 80)}"; the team is ${listed(config.members.map(({ id }) => id))}`,
    );
  if (member.id === orchestratorOf(config.members)?.id)
    throw new Refusal('invalid', `${member.id} is the orchestrator, which executes nothing`);
  return member.id;
}

function approverNamed(text: string, workspace: Workspace): string {
  const canonical = canonicalApprover(text);
  const approver = parseApprover(canonical);
  if (approver.kind === 'member' && !memberWithId(workspace, approver.id)) {
    throw new Refusal('invalid', `the approver ${canonical} is not on the team`);
  }
  return canonical;
}

export type Filing = Omit<Plain<IssueFiled>, 'draft' | 'repository'> & { readonly draft: Draft };

/** The parts of a filing that only other kinds of issue have. */
export const BY_A_PERSON = {
  chat: '',
  plan: '',
  parent: '',
  reverts: '',
  action: '',
  shares: '',
  serves: [],
  generation: 0,
} satisfies Partial<Filing>;

/** Records a settled draft. It refuses nothing, since a plan is filed whole whatever has changed since. */
export function recordFiling(issue: Issue, filing: Filing, workspace: Workspace): Fact[] {
  // An action has approvers of its own, and no others.
  const draft = filing.action
    ? filing.draft
    : { ...filing.draft, approvers: approversAtFiling(filing.draft, workspace) };
  const repository = sourceNamed(workspace, draft.source)?.identity ?? draft.source;
  return decideInTurn(
    issue,
    [{ case: 'issueFiled', value: { ...filing, draft, repository } }],
    (filed) => reassessRisk(filed, workspace),
  );
}

export function fileIssue(
  issue: Issue,
  filing: Filing,
  workspace: Workspace,
  workload: Workload,
): Fact[] {
  if (issue.version > 0) return [];
  const { assignee, backlog } = filing.draft;
  return decideInTurn(
    issue,
    recordFiling(issue, filing, workspace),
    memberWithId(workspace, assignee)
      ? [{ case: 'issueAssigned', value: { assignee } }]
      : (filed) => assignOwner(filed, workspace, workload),
    (filed) => (backlog ? wait(filed, Reason.BACKLOG) : enqueue(filed)),
  );
}

/** Risk follows the write paths at first, and the changed files once there are any. */
export function reassessRisk(issue: Issue, { config }: Workspace): Fact[] {
  const { title, body, labels, writePaths } = issue.draft;
  const changed = changedPaths(issue);
  const risk = assessRisk(
    { title, body, labels, paths: changed.length > 0 ? changed : writePaths },
    config,
  );
  const same = risk.level === issue.risk.level && risk.reasons.join() === issue.risk.reasons.join();
  return same ? [] : [{ case: 'riskAssessed', value: { risk } }];
}
