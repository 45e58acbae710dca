import { create } from '@bufbuild/protobuf';
import { parseReport, REPORT_MARK } from '@cadre/agents';
import { MemberSchema } from '@cadre/contracts';
import { findMentions, mayOverlap, normaliseWritePath, pathMatcher, Refusal } from '@cadre/domain';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

const SEEDED = { seed: 7, numRuns: 2_000 };

/** Text from the pieces that a parser cares about, and from any others. */
function textOf(...pieces: string[]) {
  const any = fc.string({ unit: 'binary', maxLength: 2 });
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 8 }, any);
  return fc.array(piece, { maxLength: 20, size: 'max' }).map((all) => all.join(''));
}

describe('the report line', () => {
  const noise = textOf(REPORT_MARK, '\n', '\r', '{', '}', '"', '"outcome":"done"', '\u2028', ' ');

  test('is read from any output as a report or as a reason', () => {
    const fields = fc.dictionary(
      fc.constantFrom('outcome', 'summary', 'plan', 'delegate', 'issues', 'for', '__proto__'),
      fc.oneof(fc.jsonValue(), fc.constant('done')),
    );
    const lines = fields.map((each) => REPORT_MARK + JSON.stringify(each));
    fc.assert(
      fc.property(fc.oneof(noise, lines), (output) => {
        const parsed = parseReport(output);
        expect('report' in parsed ? parsed.report.outcome : parsed.failure).toMatch(
          /^done$|^its? /,
        );
      }),
      SEEDED,
    );
  });

  test('comes back whole, whatever was printed before it, is quoted in it or follows it', () => {
    fc.assert(
      fc.property(noise, noise, fc.constantFrom('\n', '\r\n', '\r'), (other, summary, newline) => {
        const report = { outcome: 'blocked', summary };
        const after = other.replaceAll(REPORT_MARK, `> ${REPORT_MARK}`);
        const output = [other, REPORT_MARK + JSON.stringify(report), after].join(newline);
        expect(parseReport(output)).toEqual({ report });
      }),
      SEEDED,
    );
  });

  test('is refused, not overflowed, when it is nested a million deep', () => {
    const nested = '['.repeat(1_000_000) + ']'.repeat(1_000_000);
    expect(parseReport(`${REPORT_MARK}{"outcome":"done","summary":${nested}}`)).toHaveProperty(
      'failure',
    );
  });

  test('gives a short reason, however much of it is wrong', () => {
    const report = { outcome: 'done', issues: Array(50_000).fill({}) };
    expect(JSON.stringify(parseReport(REPORT_MARK + JSON.stringify(report))).length).toBeLessThan(
      4_000,
    );
  });
});

test('mentions in any text name only what follows an @ there, and line endings change nothing', () => {
  const team = ['dev', 'dev-2'].map((id) => create(MemberSchema, { id, name: id }));
  const text = textOf('@', '@dev', 'DEV', '-2', '`', '```', '~~~', '\n', ' ', '> ', '/', '.', 'İ');
  fc.assert(
    fc.property(text, (any) => {
      const comment = any.replaceAll('\r', '');
      const found = findMentions(comment, team);
      for (const name of [...found.members, ...found.users])
        expect(comment.toLowerCase()).toContain(`@${name}`);
      expect(findMentions(comment.replaceAll('\n', '\r\n'), team)).toEqual(found);
    }),
    SEEDED,
  );
});

test('any text is refused as a write path, or has one spelling that overlaps alike both ways', () => {
  const text = textOf('a', 'b', '/', '*', '**', '?', '[', ']', '{', '}', ',', '.', '^', '-', ' ');
  const normalised = (glob: string) => {
    try {
      return normaliseWritePath(glob);
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
      return 'a';
    }
  };
  fc.assert(
    fc.property(text.map(normalised), text.map(normalised), (one, other) => {
      expect(normaliseWritePath(one)).toBe(one);
      expect(mayOverlap([one], [other])).toBe(mayOverlap([other], [one]));
      const bothCover = (path: string) => pathMatcher([one])(path) && pathMatcher([other])(path);
      if ([one, other].some(bothCover)) expect(mayOverlap([one], [other])).toBe(true);
    }),
    SEEDED,
  );
});
