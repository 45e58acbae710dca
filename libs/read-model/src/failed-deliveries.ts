import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import { FailedDeliverySchema, type Commit, type FailedDelivery } from '@cadre/contracts';
import { clip, deliveryId, failedDeliveries, Refusal, type PostedMessage } from '@cadre/domain';
import { defineEntity, type InferEntity } from '@mikro-orm/core';
import type { QueryBuilder } from '@mikro-orm/libsql';

const LISTED_CHARACTERS = 500;

export const FailedDeliveryEntity = defineEntity({
  name: 'FailedDelivery',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    /** The key of its message. */
    aggregate: p.text().primary(),
    sink: p.text().primary(),
    workspace: p.text(),
    /** The time of its notice, and then its id. Lists go by this. */
    place: p.text(),
    /** The API's `FailedDelivery`, encoded. */
    view: p.blob(),
  }),
  indexes: [{ properties: ['generation', 'workspace', 'place'] }],
});

type Stored = InferEntity<typeof FailedDeliveryEntity>;
export type FailedDeliveryRow = Omit<Stored, 'generation'>;

/** Most messages go to no sink, and need not be folded. */
export function concernsSinks({ aggregateKind, events }: Commit): boolean {
  return aggregateKind === 'message' && events.at(-1)?.kind.case !== 'messagePosted';
}

export function failedDeliveryRows(aggregate: string, message: PostedMessage): FailedDeliveryRow[] {
  const { notice, workspace } = message;
  if (!notice) return [];
  return failedDeliveries(message).map(({ sink, stage, attempts, error, askedAt, dueAt }) => {
    const id = deliveryId(message.id, sink);
    const view = create(FailedDeliverySchema, {
      id,
      sink,
      noticeId: notice.id,
      kind: notice.kind,
      issue: notice.issue,
      text: clip(notice.text, LISTED_CHARACTERS),
      time: timestampFromMs(notice.timeMs),
      attempts,
      error,
      nextAttempt: stage === 'given_up' ? undefined : timestampFromMs(Math.max(askedAt, dueAt)),
    });
    const place = `${String(notice.timeMs).padStart(15, '0')}:${id}`;
    return {
      aggregate,
      sink,
      workspace,
      place,
      view: Buffer.from(toBinary(FailedDeliverySchema, view)),
    };
  });
}

/** `rows` are those of one workspace, and of one sink if the request names one. */
export async function pageOfFailedDeliveries(
  rows: QueryBuilder<Stored>,
  size: number,
  pageToken: string,
): Promise<{ deliveries: FailedDelivery[]; nextPageToken: string }> {
  if (!/^(\d{15}:[\w:-]{1,200})?$/.test(pageToken))
    throw new Refusal('invalid', 'that is not a page token');
  const found = await rows
    .select(['place', 'view'])
    .andWhere(pageToken ? { place: { $lt: pageToken } } : {})
    .orderBy({ place: 'desc' })
    .limit(size + 1)
    .execute();
  const page = found.slice(0, size);
  return {
    deliveries: page.map(({ view }) => fromBinary(FailedDeliverySchema, new Uint8Array(view))),
    nextPageToken: found.length > size ? String(page.at(-1)?.place) : '',
  };
}
