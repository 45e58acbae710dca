import { clip, oneLine } from '@cadre/domain';
import type { Outage } from './runtime-port.js';

// Providers' and agents' own phrases. Plain words such as "rate limit" may be the subject of the work.
const LIMITED =
  /\b(rate[ _-]?limit(ed|_error|[ _](has been |was )?(exceeded|reached))|(usage|session|weekly|hour) limit (reached|exceeded)|hit your (\w+ )?limit|quota (has been |was |is )?(exceeded|exhausted)|(exceeded|exhausted) your (\w+ )?(quota|capacity)|insufficient_quota|resource_exhausted|credit balance is too low|429:? too many requests)\b/i;
const LOGGED_OUT =
  /\b((invalid|incorrect) (x-)?api[ _-]key|api key (is )?(not valid|missing|expired)|authentication_error|oauth token has expired|please run \/login)\b/i;

const LAST_LINES = 5;
const CAUSE_CHARACTERS = 300;
const UNIT_MS = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 } as const;
const SPAN = /(\d+(?:\.\d+)?) ?(ms|milli|s|m|h|d)/gi;
const MINUTES_A_DAY = 24 * 60;

/** The rate limit or failed login that an agent's last words tell of, if they do. */
export function outageIn(output: string, now = Date.now()): Outage | undefined {
  const lines = output
    .slice(-10_000)
    .split(/[\r\n]+/)
    .filter((line) => line.trim())
    .slice(-LAST_LINES);
  const line = lines.findLast((each) => LIMITED.test(each) || LOGGED_OUT.test(each));
  return line === undefined ? undefined : outageOf(line, resetIn(lines.join('\n'), now));
}

export function outageOf(cause: string, until?: number): Outage {
  return { cause: clip(oneLine(cause), CAUSE_CHARACTERS), until };
}

/** The moment that a text names for a limit's reset, if that is still to come. */
export function resetIn(text: string, now = Date.now()): number | undefined {
  const tail = /(?:\b(?:resets?|retry|try again|until)|limit reached(?=\|))[^]{0,100}/gi;
  return [...text.matchAll(tail)]
    .map(([words]) => moment(words) ?? afterSpan(words, now) ?? atClock(words, now))
    .find((time) => time !== undefined && time > now);
}

function moment(words: string): number | undefined {
  const iso = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d| UTC)?/.exec(
    words,
  )?.[0];
  if (iso) return Date.parse(iso);
  const seconds = /\b\d{10}\b/.exec(words)?.[0];
  return seconds ? Number(seconds) * 1_000 : undefined;
}

/** `in 1h 30m`, `after 20 seconds`, `Retry-After: 20`. */
function afterSpan(words: string, now: number): number | undefined {
  const span = /\b(?:in|after|\w*delay)\W+((?:[\d.]+ ?[a-z]*(?:,? ?| and )){1,4})/i.exec(
    words.replace(/(\d+ \w+) and /g, '$1 '),
  )?.[1];
  if (span === undefined) return undefined;
  const parts = [...span.matchAll(SPAN)].map(([, count, unit = '']) => {
    const key = unit.toLowerCase().replace('milli', 'ms') as keyof typeof UNIT_MS;
    return Number(count) * UNIT_MS[key];
  });
  const ms = parts.length > 0 ? parts.reduce((sum, part) => sum + part) : parseFloat(span) * 1_000;
  return now + Math.ceil(ms);
}

/** `3pm (Europe/Paris)` or `3:15 PM`: the next time that the clock there shows it. */
function atClock(words: string, now: number): number | undefined {
  const [, hour, minute = '0', half, timeZone] =
    /\b(\d\d?)(?::(\d\d))? ?([ap])m\b(?: \(([\w/+-]+)\))?/i.exec(words) ?? [];
  if (half === undefined) return undefined;
  const wanted = ((Number(hour) % 12) + (/p/i.test(half) ? 12 : 0)) * 60 + Number(minute);
  try {
    const [hours = 0, minutes = 0] = new Date(now)
      .toLocaleTimeString('en-GB', { timeZone })
      .split(':')
      .map(Number);
    const ahead = (wanted - hours * 60 - minutes + MINUTES_A_DAY) % MINUTES_A_DAY;
    return now - (now % UNIT_MS.m) + ahead * UNIT_MS.m;
  } catch {
    // A zone that is not known names no time.
    return undefined;
  }
}
