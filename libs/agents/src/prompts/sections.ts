import { bareName, clip } from '@cadre/domain';
import type { IssueFacts, Remark } from '../runtime-port.js';

const REMARKS_CHARACTERS = 100_000;

/** A heading with its text, or nothing when there is no text. */
export function section(heading: string, ...parts: (string | undefined)[]): string {
  const text = paragraphs(...parts);
  return text && `## ${heading}\n\n${text}`;
}

export function paragraphs(...parts: (string | undefined)[]): string {
  return parts.filter((part) => part?.trim()).join('\n\n');
}

/** Text in a fence that nothing inside it can close. */
export function fenced(text: string, max = 200_000): string {
  const shown = clip(text, max).trimEnd();
  const longest = (shown.match(/`{3,}/g) ?? []).reduce(
    (most, run) => Math.max(most, run.length),
    2,
  );
  const fence = '`'.repeat(longest + 1);
  return shown && `${fence}\n${shown}\n${fence}`;
}

/** The newest remarks that fit. The oldest go first. */
export function newest(remarks: readonly Remark[]): Remark[] {
  const kept: Remark[] = [];
  let room = REMARKS_CHARACTERS;
  for (const { author, text } of remarks.toReversed()) {
    if (kept.length > 0 && text.length > room) break;
    kept.push({ author, text: clip(text, room) });
    room -= text.length + author.length;
  }
  return kept.reverse();
}

export function remarks(heading: string, all: readonly Remark[]): string {
  return section(
    heading,
    ...all.map(({ author, text }) => `${bareName(author)}:\n${fenced(text)}`),
  );
}

export function issueSection({ id, title, body }: IssueFacts): string {
  return section(`Issue ${id}`, title, body);
}
