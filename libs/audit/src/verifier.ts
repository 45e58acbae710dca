import { fromBinary } from '@bufbuild/protobuf';
import { CommitHeadSchema, type CommitHead, type Plain, type Verification } from '@cadre/contracts';
import { sha256, type StoredCommit } from '@cadre/event-log';
import { LRUCache } from 'lru-cache';
import {
  checkpointIn,
  digestOf,
  isSigned,
  MARK_LENGTH,
  markOf,
  type Checkpoint,
  type Entry,
} from './checkpoint.js';

export interface Trust {
  /** With none, any key's checkpoints count as cover. */
  readonly keys?: readonly string[];
  /** A checkpoint that was kept elsewhere. Its key is trusted, and the log must hold it. */
  readonly kept?: Checkpoint | undefined;
}

interface Fault {
  readonly record: number;
  readonly position: number;
  readonly problem: string;
}

/** Memory stays bounded: a link to an aggregate that was quiet for longer is left to the checkpoints. */
const REMEMBERED_AGGREGATES = 100_000;

export function headOf({ bytes }: StoredCommit): CommitHead {
  return fromBinary(CommitHeadSchema, bytes, { readUnknownFields: false });
}

/** Checks one workspace's commits, given in order, and finds the first bad one. */
export class Verifier {
  private readonly heads = new LRUCache<string, string>({ max: REMEMBERED_AGGREGATES });
  private readonly keys: readonly string[];
  private readonly signers = new Set<string>();
  /** The records that no checkpoint has covered yet. */
  private readonly open: Entry[] = [];
  private last?: Checkpoint;
  private records = 0;
  private position = 0;
  private checkpoints = 0;
  /** The numbers of the records, checkpoints aside, that no trusted checkpoint covers. */
  private readonly tail: number[] = [];
  private keptSeen = false;
  private fault?: Fault;

  constructor(private readonly trust: Trust = {}) {
    this.keys = [...(trust.keys ?? []), ...(trust.kept ? [trust.kept.key] : [])];
  }

  /** Whether to go on. A broken link may show only after the bad record, so the next checkpoint gets its say. */
  add(stored: StoredCommit, commit = headOf(stored)): boolean {
    const { position, bytes } = stored;
    const record = ++this.records;
    const hash = sha256(bytes);
    const key = `${commit.aggregateKind} ${commit.aggregateId}`;
    const forgotten = this.heads.size === REMEMBERED_AGGREGATES ? commit.previousHash : '';
    if (position <= this.position)
      this.blame(
        record,
        position,
        `it comes after position ${this.position}, so it is out of order`,
      );
    else if (commit.previousHash !== (this.heads.get(key) ?? forgotten))
      this.blame(record, position, `it does not follow the previous commit of ${key}`);
    this.heads.set(key, hash);
    this.position = Math.max(this.position, position);

    const signed = commit.aggregateKind === 'trail' ? checkpointIn(stored.commit) : undefined;
    if (signed) this.check(signed.checkpoint, signed.marks, commit.workspace, position);
    else this.tail.push(record);
    this.open.push({ position, hash });
    return !this.fault || (this.last?.commits ?? 0) < this.fault.record - 1 || !signed;
  }

  /** For a record that cannot even be read. */
  reject(problem: string): void {
    this.blame(++this.records, this.position + 1, problem);
  }

  result(): Plain<Verification> {
    const { kept } = this.trust;
    if (kept && !isSigned(kept)) this.blame(0, 0, "the kept checkpoint's signature is not valid");
    if (kept && !this.keptSeen)
      this.blame(
        this.records + 1,
        this.position + 1,
        `the tail is cut or rewritten: the kept checkpoint, over ${kept.commits} commits up to position ${kept.position}, is not there`,
      );
    if (this.records === 0) this.blame(1, 0, 'there are no records');
    const { record = 0, position = 0, problem = '' } = this.fault ?? {};
    return {
      problem,
      record,
      position,
      records: this.records,
      uncovered: this.tail.length,
      checkpoints: this.checkpoints,
      signers: [...this.signers],
      pinned: this.keys.length > 0,
    };
  }

  private check(checkpoint: Checkpoint, marks: string, workspace: string, position: number): void {
    if (checkpoint.workspace !== workspace || !isSigned(checkpoint)) {
      this.blame(this.records, position, "its checkpoint's signature is not valid");
      return;
    }
    const before = this.last?.commits ?? 0;
    const covered = this.open.slice(0, checkpoint.commits - before);
    if (digestOf(this.last?.digest ?? '', covered) !== checkpoint.digest) {
      // The marks begin later than these records when an earlier checkpoint is what is missing.
      const unmarked = checkpoint.commits - marks.length / MARK_LENGTH - before;
      const differs = covered.findIndex(
        (entry, index) =>
          index >= unmarked && !marks.startsWith(markOf(entry), (index - unmarked) * MARK_LENGTH),
      );
      const index = differs >= 0 ? differs : covered.length;
      const problem = `it is not what the checkpoint at position ${position} signed: a record was altered, removed, added or moved here`;
      this.blame(before + index + 1, this.open[index]?.position ?? position, problem);
    }
    this.open.splice(0, covered.length);
    this.last = checkpoint;
    this.checkpoints++;
    this.signers.add(checkpoint.key);
    this.keptSeen ||= checkpoint.digest === this.trust.kept?.digest;
    if (this.keys.length > 0 && !this.keys.includes(checkpoint.key)) return;
    const uncovered = this.tail.findIndex((record) => record > checkpoint.commits);
    this.tail.splice(0, uncovered < 0 ? this.tail.length : uncovered);
  }

  private blame(record: number, position: number, problem: string): void {
    if (!this.fault || record < this.fault.record) this.fault = { record, position, problem };
  }
}
