import type { Anchor, Plain } from '@cadre/contracts';
import { asMember } from '../actors.js';
import { BY_A_PERSON, type Filing } from '../issue/filing.js';
import type { Draft, Issue } from '../issue/issue.js';
import type { Plan } from '../plan/plan.js';
import { distinct } from '../text.js';
import { sourceNamed, type Workspace } from '../workspace/workspace.js';
import type { Brief } from './delegation.js';

export function anchorOfIssue(issue: Issue, workspace: Workspace): Plain<Anchor> {
  const { id, chat, plan, parent, requesters, generation, draft } = issue;
  const localOnly = sourceNamed(workspace, draft.source)?.localOnly ?? false;
  return {
    chat,
    plan,
    parent: parent || id,
    issue: id,
    source: draft.source,
    requesters,
    approvers: draft.approvers,
    generation,
    localOnly,
  };
}

export function anchorOfPlan({ id, chat, requester }: Plan, { config }: Workspace): Plain<Anchor> {
  const localOnly = config.sources.some((source) => source.localOnly);
  return {
    chat,
    plan: id,
    parent: id,
    issue: '',
    source: '',
    requesters: [requester],
    approvers: [],
    generation: 0,
    localOnly,
  };
}

/** For work that serves several briefs: the first one's anchor, with the approvers and requesters of them all. */
export function jointAnchor(first: Plain<Anchor>, briefs: readonly Brief[]): Plain<Anchor> {
  const anchors = briefs.flatMap(({ anchor }) => anchor ?? []);
  return {
    ...first,
    approvers: distinct(anchors.flatMap(({ approvers }) => approvers)),
    requesters: distinct(anchors.flatMap(({ requesters }) => requesters)),
  };
}

/** A member starts no top-level work: what it files goes under its anchor, and inherits the approvers there. */
export function filingUnder(anchor: Plain<Anchor>, member: string, draft: Draft): Filing {
  const { chat, plan, parent, requesters, generation } = anchor;
  return {
    ...BY_A_PERSON,
    draft: { ...draft, approvers: distinct([...draft.approvers, ...anchor.approvers]) },
    reporter: asMember(member),
    requesters,
    chat,
    plan,
    parent,
    generation: generation + 1,
  };
}

/** Why a member may file nothing more under this anchor, if it may not. Otherwise filing could go on for ever. */
export function tooDeepToFile(
  { generation }: Plain<Anchor>,
  { config }: Workspace,
): string | undefined {
  return generation >= config.maxDelegationDepth
    ? `issues filed by members go at most ${config.maxDelegationDepth} deep`
    : undefined;
}
