import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReplyText } from './reply-text.js';

test('a reply that comes byte by byte ends just before its stop text, with every character whole', () => {
  const texts = fc.array(fc.constantFrom('a', 'é', '🙂', '\n', '`', '```', '\n``'), {
    size: 'medium',
  });
  fc.assert(
    fc.property(texts, (parts) => {
      const [expected] = parts.join('').split('\n```');
      const pieces: string[] = [];
      const reply = new ReplyText<number>(
        (bytes) => Buffer.from(bytes).toString(),
        ['\n```'],
        (piece) => pieces.push(piece),
      );
      Buffer.from(parts.join('')).some((byte) => reply.add(byte));
      expect(reply.end()).toBe(expected);
      expect(pieces.join('')).toBe(expected);
    }),
    { seed: 2 },
  );
});
