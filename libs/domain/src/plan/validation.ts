import { settleDraft } from '../issue/filing.js';
import type { Draft } from '../issue/issue.js';
import { byteLength, enforceLimit } from '../limits.js';
import { Refusal } from '../refusal.js';
import { clip, listed } from '../text.js';
import type { Workspace } from '../workspace/workspace.js';

/** Settles every issue of a plan, or refuses the whole plan with all that is wrong with it. */
export function settlePlan(drafts: readonly Draft[], workspace: Workspace): Draft[] {
  enforceLimit('issues in a plan', drafts.length);
  enforceLimit('plan size', byteLength(JSON.stringify(drafts)));
  const keys = drafts.map(({ key }, index) => key || String(index + 1));
  const problems: string[] = [];
  const settled = drafts.map((draft, index) => {
    const key = keys[index] ?? '';
    const complain = (problem: string): unknown =>
      problems.push(`issue "${clip(key, 80)}": ${problem}`);
    if (keys.indexOf(key) !== index) complain('another issue has the same key');
    for (const blocker of draft.blockedBy) {
      if (!keys.includes(blocker))
        complain(`it is blocked by "${clip(blocker, 80)}", which is no key of this plan`);
    }
    try {
      return settleDraft({ ...draft, key }, workspace);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      complain(error.message);
      return { ...draft, key };
    }
  });
  if (problems.length === 0) {
    const ordered = filingOrder(settled);
    const tangled = settled
      .filter((draft) => !ordered.includes(draft))
      .map(({ key }) => clip(key, 80));
    if (tangled.length > 0) problems.push(`there is a dependency cycle among ${listed(tangled)}`);
  }
  if (problems.length > 0)
    throw new Refusal('invalid', `the plan is not valid: ${problems.slice(0, 20).join('; ')}`);
  return settled;
}

/** Blockers first, and otherwise by priority. Issues in or behind a cycle are left out. */
export function filingOrder(drafts: readonly Draft[]): Draft[] {
  const placed = new Map<string, Draft>();
  const byPriority = drafts.toSorted((a, b) => b.priority - a.priority);
  for (;;) {
    const ready = byPriority.filter(
      ({ key, blockedBy }) => !placed.has(key) && blockedBy.every((blocker) => placed.has(blocker)),
    );
    if (ready.length === 0) return [...placed.values()];
    for (const draft of ready) placed.set(draft.key, draft);
  }
}
