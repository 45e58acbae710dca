import { Refusal } from './refusal.js';

const KiB = 1024;
const MiB = 1024 * KiB;

export const LIMITS = {
  title: { max: 500, text: '500 characters' },
  message: { max: 256 * KiB, text: '256 KiB' },
  comment: { max: 256 * KiB, text: '256 KiB' },
  description: { max: 256 * KiB, text: '256 KiB' },
  'issues in a plan': { max: 200, text: '200' },
  'plan size': { max: 2 * MiB, text: '2 MiB' },
  'write paths': { max: 200, text: '200' },
  'comments in a run': { max: 50, text: '50' },
  'issues filed in a run': { max: 20, text: '20' },
  'idempotency key': { max: 200, text: '200 characters' },
  blockers: { max: 200, text: '200' },
  'labels, paths and check': { max: 64 * KiB, text: '64 KiB' },
  members: { max: 500, text: '500' },
  sinks: { max: 20, text: '20' },
  'config file': { max: MiB, text: '1 MiB' },
  change: { max: 100 * MiB, text: '100 MiB' },
  'files in a change': { max: 20_000, text: '20,000' },
  'agent output': { max: 20 * MiB, text: '20 MiB' },
} as const;

export type LimitName = keyof typeof LIMITS;

export function enforceLimit(name: LimitName, size: number): void {
  if (size > LIMITS[name].max) {
    throw new Refusal('over_limit', `over the limit for ${name}: at most ${LIMITS[name].text}`);
  }
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}
