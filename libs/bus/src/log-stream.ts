import { Refusal } from '@cadre/domain';
import { DiscardPolicy, RetentionPolicy, StorageType, type StreamConfig } from 'nats';
import type { Bus } from './bus.js';
import { ensureStream } from './streams.js';

export const LOG_STREAM = 'CADRE_LOG';
/** Names the services that a commit concerns, so that the others need not decode it. */
export const WAKES_HEADER = 'Cadre-Wakes';

const OLDEST_SERVER = '2.14.5';

/** A part of the log. What is left out matches anything. */
export interface Scope {
  readonly workspace?: string;
  readonly kind?: string;
  readonly id?: string;
}

export function logSubject(scope: Scope): string {
  return `cadre.log.${tokens(scope)}`;
}

/** The server announces each commit here, without its body, once it is stored. */
export function announcementSubject(scope: Scope): string {
  return `cadre.stored.${tokens(scope)}`;
}

function tokens({ workspace = '*', kind = '*', id = '*' }: Scope): string {
  return `${workspace}.${kind}.${id}`;
}

const KEEPS_EVERYTHING = {
  retention: RetentionPolicy.Limits,
  storage: StorageType.File,
  max_age: 0,
  max_bytes: -1,
  max_msgs: -1,
  max_msgs_per_subject: -1,
  deny_delete: true,
  deny_purge: true,
  allow_rollup_hdrs: false,
  allow_direct: true,
} satisfies Partial<StreamConfig>;

/** Creates the log on first use, and refuses a server or a stream that could lose commits. */
export async function ensureLogStream(bus: Bus): Promise<void> {
  const version = bus.connection.info?.version ?? '0';
  if (version.localeCompare(OLDEST_SERVER, 'en', { numeric: true }) < 0) {
    throw new Refusal(
      'invalid',
      `nats-server ${version} is too old: use ${OLDEST_SERVER} or later`,
    );
  }
  const config = await ensureStream(bus, {
    ...KEEPS_EVERYTHING,
    name: LOG_STREAM,
    subjects: ['cadre.log.>'],
    discard: DiscardPolicy.New,
    republish: { src: 'cadre.log.>', dest: 'cadre.stored.>', headers_only: true },
  });
  for (const [key, value] of Object.entries(KEEPS_EVERYTHING)) {
    if (config[key as keyof StreamConfig] !== value) {
      throw new Refusal(
        'invalid',
        `the stream ${LOG_STREAM} is unsafe: its ${key} must be ${String(value)}`,
      );
    }
  }
}

/** JetStream acknowledges before fsync unless told otherwise, and only its monitoring port says which. */
export async function enforceFsync(monitorUrl: string): Promise<void> {
  const response = await fetch(new URL('/jsz', monitorUrl)).catch(() => undefined);
  if (!response?.ok)
    throw new Refusal(
      'unavailable',
      "CADRE_NATS_MONITOR_URL does not answer: name nats-server's monitoring port",
    );
  const { config } = (await response.json()) as { config?: { sync_always?: boolean } };
  if (!config?.sync_always) {
    throw new Refusal(
      'invalid',
      'nats-server acknowledges before fsync: set `sync_interval: always` under `jetstream`',
    );
  }
}
