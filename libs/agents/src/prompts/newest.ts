import { clip } from '@cadre/domain';
import type { Remark } from '../runtime-port.js';

export const REMARKS_CHARACTERS = 100_000;

/** What a remark's heading and fence take. */
const FRAME_CHARACTERS = 12;

/** The newest remarks that fit. The oldest go first. */
export function newest(remarks: readonly Remark[], characters = REMARKS_CHARACTERS): Remark[] {
  const kept: Remark[] = [];
  let room = characters;
  for (const { author, text } of remarks.toReversed()) {
    if (kept.length > 0 && text.length > room) break;
    kept.push({ author, text: clip(text, room) });
    room -= text.length + author.length + FRAME_CHARACTERS;
  }
  return kept.reverse();
}
