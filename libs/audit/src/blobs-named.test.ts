import { create, toBinary } from '@bufbuild/protobuf';
import { CommitSchema } from '@cadre/contracts';
import type { Sketch } from '@cadre/testing';
import { expect, test } from 'vitest';
import { blobsNamedIn, mayNameBlobs } from './blobs-named.js';

const comment: Sketch = { case: 'commentAdded', value: { text: 'Noted.' } };
const change = { bundleBlob: 'a', diffBlob: 'b' };

test.each<[Sketch, string[]]>([
  [{ case: 'changeCaptured', value: { change } }, ['a', 'b']],
  [{ case: 'workKept', value: { change } }, ['a', 'b']],
  [{ case: 'runEnded', value: { record: { transcriptBlob: 'c' } } }, ['c']],
  [{ case: 'workspaceReconciled', value: {} }, []],
])('the bytes tell whether a commit names blobs: %j', (kind, hashes) => {
  const events = [comment, kind, comment].map((each) => ({ kind: each }));
  const commit = create(CommitSchema, { id: 'x', version: 300, wakes: ['worker'], events });
  expect(blobsNamedIn(commit)).toEqual(hashes);
  expect(mayNameBlobs(toBinary(CommitSchema, commit))).toBe(hashes.length > 0);
});
