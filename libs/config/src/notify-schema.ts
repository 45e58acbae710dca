import type { Plain, Sink } from '@cadre/contracts';
import { z } from 'zod';
import { section } from './field-types.js';

export const sinks = z.array(section({})).default([]);

export function toSinks(notify: z.output<typeof sinks>): Plain<Sink>[] {
  return notify;
}
