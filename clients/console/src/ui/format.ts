import { nameOf, type Usage } from '@cadre/contracts';

const NUMBER = new Intl.NumberFormat('en');
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const DOLLARS = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });

/** `In review` for `Status.IN_REVIEW`. */
export function labelOf(type: Parameters<typeof nameOf>[0], value: number): string {
  return capitalised(nameOf(type, value).replaceAll('_', ' '));
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function numberText(value: number): string {
  return NUMBER.format(value);
}

export function compactText(value: number): string {
  return COMPACT.format(value);
}

export function dollars(value: number): string {
  return value > 0 && value < 0.005 ? '<$0.01' : DOLLARS.format(value);
}

export function count(value: number, noun: string): string {
  return `${numberText(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** The parts that there are, set apart by dots. */
export function facts(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** A sum that leaves out runs of unknown cost says so. */
export function costText({ costUsd, unpricedRuns, runs }: Usage): string {
  if (costUsd === undefined) return runs > 0 ? 'Unknown' : dollars(0);
  return dollars(costUsd) + (unpricedRuns > 0 ? ` + ${count(unpricedRuns, 'run')} unknown` : '');
}

/** Enough of a digest or a commit to tell it by. */
export function short(hash: string): string {
  return hash.slice(0, 12);
}
