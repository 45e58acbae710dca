import type { BlobStore } from '@cadre/bus';
import type { Change, Plain } from '@cadre/contracts';
import { clip, digestedText, SUMMARY_CHARACTERS } from '@cadre/domain';
import { sha256 } from '@cadre/event-log';
import type { Capture, ImportedChange, Mirror } from '@cadre/git';

/** Where a change belongs. */
export interface ChangeHome {
  readonly blobs: BlobStore;
  readonly workspace: string;
  readonly source: string;
  readonly mirror: Mirror;
}

export type Authorship = Pick<Plain<Change>, 'summary' | 'author' | 'model' | 'check'>;

export function digestOf(source: string, change: Parameters<typeof digestedText>[1]): string {
  return sha256(digestedText(source, change));
}

/** Stores a capture's bundle and diff, and fixes its digest. */
export async function storeChange(
  { blobs, workspace, source, mirror }: ChangeHome,
  capture: Capture,
  authorship: Authorship,
): Promise<Plain<Change>> {
  const { base, tree, files } = capture;
  const [bundleBlob, diffBlob] = await Promise.all([
    blobs.put(workspace, capture.bundle),
    blobs.put(workspace, capture.diff),
  ]);
  const change = {
    ...authorship,
    summary: clip(authorship.summary, SUMMARY_CHARACTERS),
    branch: mirror.branch,
    base,
    tree,
    files,
    bundleBlob,
    diffBlob,
  };
  const digest = digestOf(source, change);
  // With no diff the summary is the work, so another summary is another change.
  const fingerprint = files.length > 0 ? capture.fingerprint : sha256(change.summary);
  return { ...change, digest, fingerprint };
}

/** Undefined for a change with no diff, one that was erased, or one whose base has left the branch. */
export async function importChange(
  { blobs, workspace, mirror }: ChangeHome,
  change: Plain<Change> | undefined,
): Promise<ImportedChange | undefined> {
  const bundle = change?.bundleBlob && (await blobs.find(workspace, change.bundleBlob));
  return bundle ? mirror.import(bundle) : undefined;
}
