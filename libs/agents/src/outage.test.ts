import { expect, test } from 'vitest';
import { outageIn } from './outage.js';

const NOW = Date.parse('2027-01-02T10:00:30Z');

test.each([
  ['Claude AI usage limit reached|1798900000', 1_798_900_000_000],
  ["You've hit your limit · resets 3pm (Europe/Paris)", Date.parse('2027-01-02T14:00:00Z')],
  ['5-hour limit reached ∙ resets 12:30am (UTC)', Date.parse('2027-01-03T00:30:00Z')],
  ["You've hit your usage limit. Try again in 2 days 3 hours and 5 minutes.", NOW + 183_900_000],
  ['Quota exceeded for metric x.\nPlease retry in 41.5s.', NOW + 41_500],
  ['You have exhausted your capacity. Your quota will reset after 1h2m3s.', NOW + 3_723_000],
  ['Rate limit reached for a model. Please try again in 250ms.', NOW + 250],
  ['HTTP 429 Too Many Requests\nRetry-After: 20', NOW + 20_000],
  ['rate_limit_error: resets at 2027-01-02T11:00:00Z', Date.parse('2027-01-02T11:00:00Z')],
  ['Rate limit exceeded; it resets at 2020-01-01T00:00:00Z', undefined],
  ['Rate limit exceeded; it resets 3pm (Nowhere/Town)', undefined],
  ['Error: insufficient_quota', undefined],
  ['Invalid API key · Please run /login', undefined],
])('%j is an outage', (output, until) => {
  expect(outageIn(`Working…\n${output}\n`, NOW)).toEqual({ cause: output.split('\n')[0], until });
});

test.each([
  'I added a rate limit to the route, and it answers 429.',
  'The quota is now read from the config.',
  'Rate limit exceeded\nretrying\nread a\nread b\nedited a\ndone',
])('%j is none', (output) => {
  expect(outageIn(output, NOW)).toBeUndefined();
});
