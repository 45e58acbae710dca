import type { Event } from './gen/cadre/v1/commit_pb.js';

/** A generated message as plain data, which rules can build and compare without a schema. */
export type Plain<T> = T extends Uint8Array | string | number | bigint | boolean | undefined
  ? T
  : T extends readonly (infer Item)[]
    ? Plain<Item>[]
    : { [Key in keyof T as Key extends '$typeName' | '$unknown' ? never : Key]: Plain<T[Key]> };

/** Any event in the log, as `{ case, value }`. */
export type Fact = Plain<Exclude<Event['kind'], { case: undefined }>>;

export type FactOf<Case extends Fact['case']> = Extract<Fact, { case: Case }>;
