import { type ChatMessage, MessageKind } from '@cadre/contracts';
import { CADRE } from '@cadre/domain';
import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button.js';
import { count } from '../ui/format.js';
import { Markdown } from '../ui/markdown.js';
import { Time } from '../ui/time.js';

type Turn = [ChatMessage, ...ChatMessage[]];

const SHOWN = 3;
/** Here an issue's id is the link to its next step. */
const NEXT_COMMAND = /\n *Next: cadre .*/g;

export function isNotice({ author, kind }: ChatMessage): boolean {
  return author === CADRE && kind === MessageKind.NOTICE;
}

/** Each message by itself, but for Cadre's notices in a row. */
export function inTurns(messages: readonly ChatMessage[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (last && isNotice(last[0]) && isNotice(message)) last.push(message);
    else turns.push([message]);
  }
  return turns;
}

/** The older ones fold away, so that the plan above them stays in view. */
export function Notices({ notices }: { notices: readonly ChatMessage[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? notices : notices.slice(-SHOWN);
  return (
    <div className="notices stack">
      {shown.length < notices.length && (
        <Button look="quiet" className="small" onClick={() => setShowsAll(true)}>
          Show {count(notices.length - shown.length, 'earlier notice')}
        </Button>
      )}
      {shown.map(({ id, text, time }) => (
        <div key={id} className="row">
          <Markdown text={text.replace(NEXT_COMMAND, '')} />
          <span className="end">
            <Time at={time} />
          </span>
        </div>
      ))}
    </div>
  );
}
