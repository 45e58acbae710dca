import { fromBinary } from '@bufbuild/protobuf';
import { CommitSchema, type Commit } from '@cadre/contracts';

export interface StoredCommit {
  /** Its place in the whole log, from 1. */
  readonly position: number;
  readonly commit: Commit;
  /** Exactly as stored: the hash chain covers these. */
  readonly bytes: Uint8Array;
}

/** Decoded when first asked for: many readers want only the position or the bytes. */
export class ReadCommit implements StoredCommit {
  #commit?: Commit;

  constructor(
    readonly position: number,
    readonly bytes: Uint8Array,
  ) {}

  get commit(): Commit {
    return (this.#commit ??= fromBinary(CommitSchema, this.bytes));
  }
}
