import { MessageKind, type Fact } from '@cadre/contracts';
import { asMember } from '../actors.js';
import type { Message } from '../notify/notice.js';
import { distinct } from '../text.js';

/** One entry for a unit of work, written at its root from all the reports beneath it. */
export function diaryEntry(
  about: Pick<Message, 'author' | 'issue' | 'plan'>,
  text: string,
  beneath: readonly string[],
): Message {
  const delegated =
    beneath.length > 0 ? ['\nDelegated:', ...distinct(beneath).map((line) => `- ${line}`)] : [];
  return {
    ...about,
    chat: '',
    to: [],
    kind: MessageKind.DIARY,
    text: [text, ...delegated].join('\n').trim(),
  };
}

/** A delegate writes none, unless it asks to, as for a release or a deploy. */
export function sessionMessages(_: unknown, facts: readonly Fact[]): Message[] {
  return facts.flatMap(({ case: type, value }) => {
    const reports = type === 'briefsClosed' && value.diary ? value.reports : [];
    const [first] = reports;
    return first
      ? [
          diaryEntry(
            { author: asMember(first.from), issue: '', plan: '' },
            first.summary,
            reports.flatMap(({ beneath }) => beneath),
          ),
        ]
      : [];
  });
}
