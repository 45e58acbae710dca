import type { Timestamp } from '@bufbuild/protobuf/wkt';
import type { ReactNode } from 'react';
import { Actor } from './actor.js';
import { Time } from './time.js';

interface Props {
  author: string;
  time: Timestamp | undefined;
  badge?: ReactNode;
  children: ReactNode;
}

/** A comment, a chat message or a diary entry. */
export function Message({ author, time, badge, children }: Props): ReactNode {
  return (
    <div className="message stack tight">
      <div className="row">
        <span className="strong">
          <Actor actor={author} />
        </span>
        {badge}
        <Time at={time} />
      </div>
      <div className="stack">{children}</div>
    </div>
  );
}
