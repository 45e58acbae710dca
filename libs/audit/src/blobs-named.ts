import type { Change, Commit, Plain } from '@cadre/contracts';

/** The hashes of the blobs that a commit names. */
export function blobsNamedIn({ events }: Commit): string[] {
  const ofChange = (change: Plain<Change> | undefined): string[] =>
    change ? [change.bundleBlob, change.diffBlob] : [];
  const hashes = events.flatMap(({ kind: { case: type, value } }) => {
    switch (type) {
      case 'changeCaptured':
      case 'workKept':
        return ofChange(value.change);
      case 'runEnded':
        return value.record ? [value.record.promptBlob, value.record.transcriptBlob] : [];
      default:
        return [];
    }
  });
  return hashes.filter(Boolean);
}
