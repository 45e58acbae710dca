import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeWithDrafts, draftFrom, type Sequence } from './drafting.js';

/** Mostly copies its prompt, as an edit does, but every token depends on all that came before. */
function scriptedModel(promptLength: number, whim: number) {
  return (tokens: number[]) => {
    const hash = tokens.reduce((sum, token) => (sum * 31 + token + 1) % 1009, 7);
    return hash % 100 < whim ? hash % 6 : (tokens[tokens.length - promptLength] ?? 0);
  };
}

async function drafted(model: (tokens: number[]) => number, prompt: number[], limit: number) {
  const read = prompt.slice(0, -1);
  const tally = { drafted: 0, accepted: 0 };
  let batches = 0;
  let longest = 0;
  const sequence: Sequence<number> = {
    tokens: read,
    keep: async (length) => void read.splice(length),
    async predict(tokens) {
      batches++;
      longest = Math.max(longest, read.length + tokens.length);
      return tokens.map((token) => (read.push(token), model(read)));
    },
  };
  const written = [];
  for await (const token of decodeWithDrafts(sequence, prompt.at(-1)!, limit, tally))
    written.push(token);
  return { written, tally, batches, longest, read };
}

test('drafting gives the tokens that plain decoding gives, in no more room', async () => {
  const prompts = fc.array(fc.nat(5), { minLength: 1, maxLength: 60, size: 'max' });
  await fc.assert(
    fc.asyncProperty(prompts, fc.nat(100), fc.nat(120), async (prompt, whim, limit) => {
      const model = scriptedModel(prompt.length, whim);
      const plain = [...prompt];
      while (plain.length < prompt.length + limit) plain.push(model(plain));

      const { written, tally, batches, longest, read } = await drafted(model, prompt, limit);
      expect([...prompt, ...written]).toEqual(plain);
      expect(read).toEqual(plain.slice(0, -1));
      expect(batches + tally.accepted).toBe(limit);
      expect(longest).toBeLessThan(plain.length);
    }),
    { seed: 6, numRuns: 300 },
  );
});

test('a copy of the prompt takes few batches', async () => {
  const prompt = Array.from({ length: 200 }, (_, index) => index);
  const { written, batches } = await drafted(scriptedModel(200, 0), prompt, 200);
  expect(written).toEqual(prompt);
  expect(batches).toBeLessThan(20);
});

test.each([
  ['abc', ''],
  ['abcdefa', ''],
  ['abcdefab', 'cde'],
  ['abcXYZ.bcUVW.abc', 'XYZ'],
])('after %s the draft is "%s"', (history, draft) => {
  expect(draftFrom([...history]).join('')).toBe(draft);
});
