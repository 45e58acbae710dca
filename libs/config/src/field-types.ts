import { namesOf, valueOf } from '@cadre/contracts';
import { unknownName } from '@cadre/domain';
import ms from 'ms';
import { z } from 'zod';
import { bareKey } from './yaml-file.js';

// Files are parsed with every scalar as text, so that `branch: 1.10` keeps its zero. These types
// give the text its meaning, and appear in the JSON Schemas as the types that editors expect.

const DURATION = /^\d+(\.\d+)? ?([mM]?[sS]|[mMhHdD])$/;
const BOOLEAN = z.stringbool({ truthy: ['true', 'yes', 'on'], falsy: ['false', 'no', 'off'] });

export const text = z.string().trim();

export const lowerText = text.toLowerCase();

export const texts = z.array(text);

export const flag = z.preprocess((value) => BOOLEAN.safeParse(value).data ?? value, z.boolean());

export function count(min: number, max: number): z.ZodType<number> {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    z.int({ error }).min(min, { error }).max(max, { error }),
  );
}

export const hosts = z.array(lowerText).default([]);

export const mounts = texts.default([]).describe('Paths shown read-only inside the sandbox.');

export const variables = z
  .record(
    z.string(),
    z.union([z.string(), z.number(), z.boolean()], { error: 'must be text' }).transform(String),
  )
  .default({});

export const usd = z.preprocess(
  (value) => (typeof value === 'string' && /^\d*\.?\d+$/.test(value) ? Number(value) : value),
  z.number({ error: 'must be a number of dollars, such as 10 or 2.50' }).min(0),
);

export function duration(defaultMs: number): z.ZodType<number> {
  return text
    .regex(DURATION, { error: 'must be a time with its unit, such as 90s, 30m or 2h' })
    .transform((value) => Math.round(ms(value as ms.StringValue)))
    .prefault(ms(defaultMs));
}

/** One of some words, in any letter case. */
export function word<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return z.preprocess(lowered, z.enum(words, { error: ({ input }) => wordProblem(input, words) }));
}

/** A word that stands for a value of a generated enum. */
export function enumWord<Type extends Parameters<typeof namesOf>[0]>(
  type: Type,
): z.ZodType<Type[keyof Type]> {
  return word(namesOf(type)).transform((name) => valueOf(type, name) as Type[keyof Type]);
}

function wordProblem(input: unknown, words: readonly string[]): string {
  if (typeof input !== 'string') return `must be one of ${words.join(', ')}`;
  return unknownName('value', input, words);
}

/** An object with these keys and no others. */
export function closed<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const [key = ''] = issue.keys;
      return unknownName('key', key, Object.keys(shape));
    },
  });
}

/** A closed object whose keys may have any letter case. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => respelled(value, (key) => key.toLowerCase()), closed(shape));
}

type Typed = z.ZodObject<{ type: z.ZodLiteral<string> }, z.core.$strict>;

/** One of some closed objects, chosen by its `type`. The keys and the type may have any letter case. */
export function byType<const Kinds extends readonly [Typed, ...Typed[]]>(
  kinds: Kinds,
): z.ZodType<z.output<z.ZodDiscriminatedUnion<Kinds>>> {
  const types = kinds.map(({ shape }) => shape.type.value);
  return z.preprocess(
    (value) => {
      const fields = respelled(value, (key) => key.toLowerCase());
      return isMapping(fields) ? { ...fields, type: lowered(fields.type) } : fields;
    },
    z.discriminatedUnion('type', kinds, {
      error: ({ input }) => (isMapping(input) ? wordProblem(input.type, types) : undefined),
    }),
  );
}

/** A mapping with its keys respelled, where a key that was left blank has no value. */
export function respelled(value: unknown, spell: (key: string) => string): unknown {
  if (!isMapping(value)) return value;
  const entries = new Map<string, unknown>();
  for (const [key, field] of Object.entries(value)) {
    // A second spelling of one key keeps its own, so that it never replaces the first unseen.
    const taken = entries.has(spell(key)) || Object.hasOwn(value, spell(key));
    entries.set(taken ? key : spell(key), field ?? undefined);
  }
  return Object.fromEntries(entries);
}

/** Spells a key as the field that it means: `reportsTo` as `reports_to`. Any other stays as it is. */
export function spelledAs(fields: readonly string[]): (key: string) => string {
  return (key) => fields.find((field) => bareKey(field) === bareKey(key)) ?? key;
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function lowered(value: unknown): unknown {
  return typeof value === 'string' ? value.trim().toLowerCase() : value;
}
