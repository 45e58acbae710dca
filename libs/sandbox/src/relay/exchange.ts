import { hash } from 'node:crypto';

/** Each container of a run's pod has a link of its own to the worker. */
export const LINKS = ['files', 'steps'] as const;
export type LinkName = (typeof LINKS)[number];

/**
 * One request of a pod. It names its place in the stream, so it can be repeated after any loss,
 * through any gateway.
 */
export interface Exchange {
  readonly pod: string;
  /** Made by the runner as it starts. The worker answers only the first that it sees. */
  readonly claim: string;
  readonly link: LinkName;
  readonly offset: number;
  /** Bytes for the worker from `offset` on. Without them, it asks for the worker's from there. */
  readonly bytes?: Uint8Array | undefined;
}

export type Answer = { readonly bytes: Uint8Array } | { readonly refused: string };

export const CHUNK_BYTES = 512 * 1024;
/** The longest that a worker holds a request while it has nothing to send. */
export const HOLD_MS = 5_000;
export const ANSWER_TIMEOUT_MS = 2 * HOLD_MS;

/** Only a run's worker listens here, and only while the run lasts. The token stays off the bus. */
export function subjectOf(token: string): string {
  return `cadre.relay.${hash('sha256', token)}`;
}
