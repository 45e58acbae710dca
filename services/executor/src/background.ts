import type { ExecuteTask, RunSession } from '@cadre/agents';
import type { BlobStore } from '@cadre/bus';
import type { Change, Plain } from '@cadre/contracts';
import { clip, isForge, issueAggregate, sourceNamed, type Issue } from '@cadre/domain';
import type { EventLog } from '@cadre/event-log';

type Background = ExecuteTask['background'];

const DIFF_CHARACTERS = 100_000;

export async function backgroundOf(
  blobs: BlobStore,
  workspace: string,
  title: string,
  change: Plain<Change>,
  room = DIFF_CHARACTERS,
): Promise<Background[number]> {
  return {
    title,
    summary: clip(change.summary, room),
    diff: clip(await blobs.text(workspace, change.diffBlob), room),
  };
}

/** What an issue's blockers did, where the checkout does not show it. */
export async function blockersElsewhere(
  log: EventLog,
  blobs: BlobStore,
  issue: Issue,
  { workspace, run }: RunSession,
): Promise<Background> {
  const blockers = await Promise.all(
    issue.draft.blockedBy.map((id) => log.load(issueAggregate, { workspace: issue.workspace, id })),
  );
  const room = Math.floor(DIFF_CHARACTERS / blockers.length);
  const background: Background = [];
  for (const { id, draft, change, commit } of blockers) {
    if (!change || (draft.source === issue.draft.source && commit !== '')) continue;
    // A source that has left the config may have been local only.
    const localOnly = sourceNamed(workspace, draft.source)?.localOnly ?? true;
    if (localOnly && !isForge(workspace, run.runtime)) continue;
    background.push(
      await backgroundOf(
        blobs,
        issue.workspace,
        `Already done in ${draft.source}: ${id} ${draft.title}`,
        change,
        room,
      ),
    );
  }
  return background;
}
