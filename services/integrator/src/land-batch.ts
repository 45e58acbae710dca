import { intendLanding, type Decide, type Issue, type Landing } from '@cadre/domain';
import { blame, build, refused } from './landing-commit.js';
import type { LandingSite } from './landing-site.js';

/** How a batch writes to its issues. */
export interface LandingRecord {
  decide(issue: Issue, rule: Decide<Issue>): Promise<Issue>;
  finish(issue: Issue, landing: Landing): Promise<void>;
}

interface Candidate {
  readonly issue: Issue;
  readonly commit: string;
}

/**
 * Lands what it can of a batch, and settles what cannot land. Some issues may be left waiting:
 * those that clash with a batch-mate, those behind a culprit, and all when the branch moves meanwhile.
 */
export async function landBatch(
  site: LandingSite,
  issues: readonly Issue[],
  record: LandingRecord,
): Promise<void> {
  const tip = await site.mirror.tip();
  const candidates = await stack(site, tip, await withoutLanded(site, tip, issues, record), record);
  const top = candidates.at(-1);
  if (!top) return;
  const failure = await site.check(top.commit);
  if (failure === undefined) return publish(site, tip, candidates, record);

  const { good, culprit, cause } = await bisect(site, candidates, top, failure);
  if (good.length > 0) await publish(site, tip, good, record);
  // The culprit may only clash with what has just landed, or with what was refused. Its turn comes again.
  if (good.length > 0 && (await site.mirror.tip()) !== good.at(-1)?.commit) return;

  const setback = blame(site, cause, good.length > 0 ? undefined : await site.check(tip));
  await record.finish(culprit.issue, setback);
  if (setback.kind === 'unfit') return;

  // Splitting tells nothing on a broken tip. One check each finds a change that mends it.
  for (const { issue } of candidates.slice(1)) {
    const [alone] = await stack(site, tip, [issue], record);
    if (!alone) continue;
    if ((await site.check(alone.commit)) === undefined) return publish(site, tip, [alone], record);
    if ((await site.mirror.tip()) !== tip) return;
    await record.finish(issue, setback);
  }
}

/** After a crash between a push and its record, the source says whether the push happened. */
async function withoutLanded(
  site: LandingSite,
  tip: string,
  issues: readonly Issue[],
  record: LandingRecord,
): Promise<Issue[]> {
  const waiting: Issue[] = [];
  for (const issue of issues) {
    const landed = await Promise.all(
      issue.intents.map((commit) => site.mirror.contains(tip, commit)),
    );
    const commit = issue.intents[landed.indexOf(true)];
    if (commit) await record.finish(issue, { kind: 'landed', commit });
    else waiting.push(issue);
  }
  return waiting;
}

/** One commit per issue, each on top of the last. */
async function stack(
  site: LandingSite,
  tip: string,
  issues: readonly Issue[],
  record: LandingRecord,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const issue of issues) {
    const parent = candidates.at(-1)?.commit ?? tip;
    const built = await build(site, issue, parent);
    if (typeof built === 'string') candidates.push({ issue, commit: built });
    // What fails on top of a batch-mate is judged again once that one's fate is known.
    else if (parent === tip) await record.finish(issue, built);
  }
  return candidates;
}

/** Halves a failing stack until a commit fails whose parent passes or is the tip. */
async function bisect(
  site: LandingSite,
  candidates: readonly Candidate[],
  top: Candidate,
  failure: string,
): Promise<{ good: Candidate[]; culprit: Candidate; cause: string }> {
  let passing = 0;
  let failing = { index: candidates.length - 1, culprit: top, cause: failure };
  while (passing < failing.index) {
    const index = Math.floor((passing + failing.index) / 2);
    const culprit = candidates[index] ?? top;
    const cause = await site.check(culprit.commit);
    if (cause === undefined) passing = index + 1;
    else failing = { index, culprit, cause };
  }
  return { ...failing, good: candidates.slice(0, passing) };
}

/** Records the intent, pushes expecting the old tip, and records the result. */
async function publish(
  site: LandingSite,
  oldTip: string,
  candidates: readonly Candidate[],
  record: LandingRecord,
): Promise<void> {
  const [first] = candidates;
  const newTip = candidates.at(-1)?.commit;
  if (!first || !newTip) return;
  const intended = await Promise.all(
    candidates.map(async ({ issue, commit }) => {
      const { intents } = await record.decide(issue, (current) =>
        intendLanding(current, issue, { oldTip, newTip, commit }),
      );
      return intents.includes(commit);
    }),
  );
  // One of them was cancelled or altered during the check, so this stack is not the one to land.
  if (intended.includes(false)) return;

  const result = await site.mirror.publish(oldTip, newTip);
  if (result.kind === 'published') {
    await Promise.all(
      candidates.map(({ issue, commit }) => record.finish(issue, { kind: 'landed', commit })),
    );
  } else if (result.kind === 'refused' && candidates.length === 1) {
    await record.finish(first.issue, refused(result.reason));
  } else if (result.kind === 'refused') {
    // The refusal may be about one issue's files only.
    await landBatch(site, [first.issue], record);
  }
}
