import { createPublicKey, sign, verify, type KeyObject } from 'node:crypto';
import type { Checkpoint as CheckpointMessage, Commit, Fact, Plain } from '@cadre/contracts';
import { sha256, type StoredCommit } from '@cadre/event-log';

export type Checkpoint = Plain<CheckpointMessage>;

/** What a checkpoint knows of one commit. */
export interface Entry {
  readonly position: number;
  readonly hash: string;
}

export const MARK_LENGTH = 8;

export function entryOf({ position, bytes }: Pick<StoredCommit, 'position' | 'bytes'>): Entry {
  return { position, hash: sha256(bytes) };
}

export function digestOf(previous: string, entries: readonly Entry[]): string {
  return sha256(
    [previous, ...entries.map(({ position, hash }) => `${position}:${hash}`)].join('\n'),
  );
}

/** Changes with the commit's position as well as with its content. */
export function markOf({ position, hash }: Entry): string {
  return ((Number.parseInt(hash.slice(0, MARK_LENGTH), 16) ^ position) >>> 0)
    .toString(16)
    .padStart(MARK_LENGTH, '0');
}

export function publicKeyOf(key: KeyObject): string {
  return createPublicKey(key).export({ format: 'jwk' }).x ?? '';
}

/** The checkpoint that extends `previous` by these entries. */
export function signCheckpoint(
  workspace: string,
  previous: Checkpoint | undefined,
  entries: readonly Entry[],
  key: KeyObject,
): Checkpoint {
  const claim = {
    workspace,
    position: entries.at(-1)?.position ?? 0,
    commits: (previous?.commits ?? 0) + entries.length,
    digest: digestOf(previous?.digest ?? '', entries),
  };
  return {
    ...claim,
    key: publicKeyOf(key),
    signature: sign(null, signedText(claim), key).toString('base64url'),
  };
}

/** What records the next checkpoint in a trail. `checkpointIn` reads it back. */
export function checkpointFact(
  workspace: string,
  previous: Checkpoint | undefined,
  entries: readonly Entry[],
  key: KeyObject,
): Fact {
  const checkpoint = signCheckpoint(workspace, previous, entries, key);
  return { case: 'checkpointSigned', value: { checkpoint, marks: entries.map(markOf).join('') } };
}

export function isSigned(checkpoint: Checkpoint): boolean {
  try {
    const key = createPublicKey({
      format: 'jwk',
      key: { kty: 'OKP', crv: 'Ed25519', x: checkpoint.key },
    });
    return verify(
      null,
      signedText(checkpoint),
      key,
      Buffer.from(checkpoint.signature, 'base64url'),
    );
  } catch {
    // What stands there as a key is none.
    return false;
  }
}

export function checkpointIn({
  aggregateKind,
  events,
}: Commit): { checkpoint: Checkpoint; marks: string } | undefined {
  const kind = aggregateKind === 'trail' ? events[0]?.kind : undefined;
  return kind?.case === 'checkpointSigned' && kind.value.checkpoint
    ? { checkpoint: kind.value.checkpoint, marks: kind.value.marks }
    : undefined;
}

function signedText({
  workspace,
  position,
  commits,
  digest,
}: Omit<Checkpoint, 'key' | 'signature'>): Buffer {
  return Buffer.from(JSON.stringify(['cadre checkpoint 1', workspace, position, commits, digest]));
}
