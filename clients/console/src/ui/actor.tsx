import { bareName, CADRE, isUser } from '@cadre/domain';
import type { ReactNode } from 'react';
import type { Tone } from './badge.js';

const TONES: Tone[] = ['blue', 'violet', 'green', 'amber', 'accent'];

/** A person is round and grey; a member is square, and keeps its colour everywhere. */
export function Avatar({ actor }: { actor: string }): ReactNode {
  const name = bareName(actor);
  if (actor === CADRE) return <img className="avatar" src="/icon.svg" alt="" />;
  const sum = new TextEncoder().encode(name).reduce((total, byte) => total + byte, 0);
  return (
    <span
      className="avatar"
      aria-hidden
      data-kind={isUser(actor) ? 'user' : 'member'}
      data-tone={isUser(actor) ? 'grey' : TONES[sum % TONES.length]}
      data-letters={Array.from(name)[0]}
    />
  );
}

/** `actor` is `user:NAME`, `member:ID`, a member's id, or `cadre`. */
export function Actor({ actor }: { actor: string }): ReactNode {
  return (
    <span className="row tight">
      <Avatar actor={actor} />
      <span className="truncate">{actor === CADRE ? 'Cadre' : bareName(actor)}</span>
    </span>
  );
}
