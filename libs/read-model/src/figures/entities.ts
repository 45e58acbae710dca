import { defineEntity, type InferEntity } from '@mikro-orm/core';

/** A running total over the whole log, so that no metric has to count rows. */
export const TallyEntity = defineEntity({
  name: 'Tally',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    /** What is counted and then its labels, with spaces between. */
    series: p.text().primary(),
    /** Always whole, so that the sum does not depend on how commits were batched. */
    value: p.double(),
  }),
});

/** Since when an unfinished issue has stood as it does. */
export const StayEntity = defineEntity({
  name: 'Stay',
  properties: (p) => ({
    generation: p.integer().primary().autoincrement(false),
    key: p.text().primary(),
    /** The tally that counts the issues which stand so. */
    series: p.text(),
    since: p.double(),
  }),
  indexes: [{ properties: ['generation', 'series', 'since'] }],
});

export type TallyRow = Omit<InferEntity<typeof TallyEntity>, 'generation'>;
export type StayRow = Omit<InferEntity<typeof StayEntity>, 'generation'>;

/** What an insert does to a row that is there already. */
export const ADDING_UP = `on conflict ("generation", "series")
  do update set "value" = "tally"."value" + excluded."value"`;
export const REPLACING_THE_STAY = `on conflict ("generation", "key")
  do update set "series" = excluded."series", "since" = excluded."since"`;
