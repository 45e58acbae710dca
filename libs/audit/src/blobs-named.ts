import { BinaryReader } from '@bufbuild/protobuf/wire';
import {
  CommitSchema,
  EventSchema,
  type Change,
  type Commit,
  type Event,
  type Plain,
} from '@cadre/contracts';

const NAMING = ['changeCaptured', 'workKept', 'runEnded'] as const;
const NAMING_FIELDS = new Set(NAMING.map((name) => EventSchema.field[name].number));

type Naming = Extract<Event['kind'], { case: (typeof NAMING)[number] }>;

/** The hashes of the blobs that a commit names. */
export function blobsNamedIn({ events }: Commit): string[] {
  return events.flatMap(({ kind }) => (isNaming(kind) ? hashesIn(kind) : [])).filter(Boolean);
}

/** False for most commits, and far quicker than decoding them. An event's one field says its kind. */
export function mayNameBlobs(commitBytes: Uint8Array): boolean {
  for (const reader = new BinaryReader(commitBytes); reader.pos < reader.len;) {
    const [field, wireType] = reader.tag();
    if (field !== CommitSchema.field.events.number) reader.skip(wireType);
    else if (NAMING_FIELDS.has(new BinaryReader(reader.bytes()).tag()[0])) return true;
  }
  return false;
}

function isNaming(kind: Event['kind']): kind is Naming {
  return NAMING.some((name) => name === kind.case);
}

function hashesIn({ case: type, value }: Naming): string[] {
  const ofChange = (change: Plain<Change> | undefined): string[] =>
    change ? [change.bundleBlob, change.diffBlob] : [];
  switch (type) {
    case 'changeCaptured':
    case 'workKept':
      return ofChange(value.change);
    case 'runEnded':
      return value.record ? [value.record.promptBlob, value.record.transcriptBlob] : [];
  }
}
