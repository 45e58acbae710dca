import type { Anchor, Errand, Plain } from '@cadre/contracts';
import { filingUnder, jointAnchor, tooDeepToFile } from '../delegation/anchor.js';
import type { Refused } from '../delegation/delegation.js';
import { derivedId } from '../delegation/send-briefs.js';
import { EMPTY_DRAFT, type Draft } from '../issue/issue.js';
import { ISSUE_PREFIX } from '../plan/plan-ids.js';
import { filingOrder, settlePlan } from '../plan/validation.js';
import { Refusal } from '../refusal.js';
import type { Claim } from '../runs/run-history.js';
import { staffing } from '../team/index.js';
import { clip, listed } from '../text.js';
import { sourcesOf, type Workspace } from '../workspace/workspace.js';
import type { HeldBrief, Session } from './session.js';

/** An issue that a member files for the briefs in `for`. */
export interface ServingDraft {
  readonly draft: Draft;
  readonly for: readonly string[];
}

/** The source that a member's turn looks at, and that its issues are for unless they name one. */
export function homeSource(
  workspace: Workspace,
  member: string,
  anchor: Plain<Anchor> | undefined,
): string {
  const sources = sourcesOf(workspace);
  const owned = sources.filter(({ role }) =>
    staffing(role, workspace.config.members).owners.includes(member),
  );
  const anchored = (each: { name: string }): boolean => each.name === anchor?.source;
  return (
    (
      owned.find(anchored) ??
      owned[0] ??
      sources.find(anchored) ??
      sources.find(({ primary }) => primary) ??
      sources[0]
    )?.name ?? ''
  );
}

/** The issues are valid as a plan is, or none is filed. */
export function planIssues(
  session: Session,
  workspace: Workspace,
  run: Claim,
  meant: readonly HeldBrief[],
  issues: readonly ServingDraft[],
): Plain<Errand>[] | Refused {
  const servedBy = (issue: ServingDraft | undefined): readonly HeldBrief[] =>
    issue?.for.length ? session.held.filter(({ brief }) => issue.for.includes(brief.id)) : meant;
  try {
    const drafts = settlePlan(
      issues.map((issue) => ({
        ...issue.draft,
        source:
          issue.draft.source || homeSource(workspace, run.member, servedBy(issue)[0]?.brief.anchor),
      })),
      workspace,
    );
    const idOf = (key: string): string =>
      derivedId(
        ISSUE_PREFIX,
        run,
        drafts.findIndex((draft) => draft.key === key),
      );
    return filingOrder(drafts).map((draft) => {
      const served = servedBy(issues[drafts.indexOf(draft)]).map(({ brief }) => brief);
      const anchor = served[0]?.anchor;
      if (!anchor) throw new Refusal('invalid', `"${draft.title}" is for no brief that you hold`);
      const tooDeep = tooDeepToFile(anchor, workspace);
      if (tooDeep) throw new Refusal('over_limit', tooDeep);
      const filing = filingUnder(jointAnchor(anchor, served), run.member, {
        ...draft,
        blockedBy: draft.blockedBy.map(idOf),
      });
      return {
        id: idOf(draft.key),
        filing: { ...filing, repository: '', serves: served.map(({ id }) => id) },
      };
    });
  } catch (error) {
    if (error instanceof Refusal) return { to: '', code: 'invalid_issues', detail: error.message };
    throw error;
  }
}

/** A request for an action is an issue with no diff, so it meets the same gate and inbox as a change. */
export function askForAction(
  { config }: Workspace,
  run: Claim,
  anchor: Plain<Anchor>,
  meant: readonly HeldBrief[],
  asked: { action: string; summary: string },
): Plain<Errand> | Refused {
  const to = clip(asked.action, 100);
  const action = config.actions.find(
    ({ name }) => name.toLowerCase() === asked.action.toLowerCase(),
  );
  if (!action)
    return {
      to,
      code: 'unknown_action',
      detail: `the actions are: ${listed(config.actions.map(({ name }) => name)) || 'none'}`,
    };
  if (!action.members.includes(run.member))
    return {
      to,
      code: 'not_allowed',
      detail: `only ${listed(action.members) || 'nobody'} may ask for it`,
    };
  const body = [
    asked.summary,
    ...meant.map(({ brief }) => `${brief.from} asked (${brief.id}): ${clip(brief.text, 1_000)}`),
  ].join('\n\n');
  const draft = {
    ...EMPTY_DRAFT,
    title: `Run the action ${action.name}`,
    body: clip(body, 50_000),
    source: action.source,
  };
  const filing = filingUnder({ ...anchor, approvers: action.approvers }, run.member, draft);
  return {
    id: derivedId(ISSUE_PREFIX, run, 0),
    filing: {
      ...filing,
      repository: '',
      action: action.name,
      serves: meant.map(({ brief }) => brief.id),
    },
  };
}
