import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from './redactor.js';

function redact(secrets: string[], chunks: string[]) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return chunks.map((chunk) => redactor.push(chunk)).join('') + redactor.flush();
}

test('however the text is cut, the result is the same and holds no secret', () => {
  const text = (minLength: number) =>
    fc.string({ unit: fc.constantFrom('x', 'y'), minLength, maxLength: 9 });
  fc.assert(
    fc.property(fc.array(text(6), { maxLength: 4 }), fc.array(text(0)), (secrets, chunks) => {
      const all = [...chunks, ...secrets.flatMap((secret) => [...secret]), ...chunks];
      const clean = redact(secrets, all);
      expect(clean).toBe(redact(secrets, [all.join('')]));
      for (const secret of secrets) expect(clean).not.toContain(secret);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a secret is found in JSON, in a URL and in base64', () => {
  const secret = 'pa"ss/word';
  const text = [JSON.stringify(secret), encodeURIComponent(secret), btoa(`${secret}\n`)];
  expect(redact([secret], [text.join(' ')])).toBe('"[redacted]" [redacted] [redacted]ZAo=');
});

test('text that cannot start a secret is passed on at once', () => {
  const redactor = new Redactor();
  redactor.add('secret-value');
  redactor.add('true');
  expect(redactor.push('true, no sec')).toBe('true, no ');
  expect(redactor.push('ond')).toBe('second');
});
