import { z } from 'zod';
import { lowerText, respelled, spelledAs, text } from './field-types.js';

const line = text.overwrite((value) => value.replace(/\s+/g, ' '));
const catalogLine = line.default('').meta({ maxLength: 240 });

const FIELDS = {
  name: line.default('').describe("Default: the card's id."),
  title: line.default(''),
  role: line
    .toLowerCase()
    .min(1, { error: 'is required' })
    .describe('ceo, lead, code-reviewer, qa, an area or anything else.'),
  runtime: lowerText.describe('One of the runtimes in cadre.yaml.'),
  reports_to: text.default('').describe('Default: the orchestrator.'),
  owns: catalogLine.describe('What others may hand to this member.'),
  never: catalogLine.describe('What this member does not do.'),
  delegates_to: z
    .preprocess((value) => (typeof value === 'string' ? value.split(',') : value), z.array(text))
    .default([]),
};

/** Unknown keys are kept, so `reportsTo` must not pass for one. */
export const cardKey = spelledAs(Object.keys(FIELDS));

export function isCardField(key: string): boolean {
  return Object.hasOwn(FIELDS, cardKey(key));
}

export const cardSchema = z.preprocess((value) => respelled(value, cardKey), z.looseObject(FIELDS));
