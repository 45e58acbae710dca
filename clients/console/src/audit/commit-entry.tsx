import { toJsonString } from '@bufbuild/protobuf';
import { CommitSchema, type LogEntry } from '@cadre/contracts';
import { type ReactNode, useState } from 'react';
import { facts } from '../ui/format.js';
import { clockTime, exactTime } from '../ui/time.js';
import { sentencesOf } from './sentences.js';

interface Props {
  entry: LogEntry;
  isCurrent: boolean;
  /** It had not happened yet at the chosen position. */
  isAhead: boolean;
  onPick: () => void;
}

export function CommitEntry({ entry: { commit }, isCurrent, isAhead, onPick }: Props): ReactNode {
  const [showsRecord, setShowsRecord] = useState(false);
  if (!commit) return null;
  const { aggregateKind, aggregateId, actor, time } = commit;
  const subject = ['issue', 'plan', 'chat', 'session'].includes(aggregateKind) && aggregateId;
  return (
    <div className="commit" data-ahead={isAhead} data-current={isCurrent}>
      <button aria-current={isCurrent ? 'true' : undefined} onClick={onPick}>
        {sentencesOf(commit).map((sentence, index) => (
          <span key={index} className="clamp">
            {sentence}
          </span>
        ))}
        <span className="small muted truncate" title={exactTime(time)}>
          {facts(clockTime(time), subject, actor.replace(/^\w+:/, ''))}
        </span>
      </button>
      {isCurrent && (
        <button
          className="small link"
          aria-expanded={showsRecord}
          onClick={() => setShowsRecord(!showsRecord)}
        >
          {showsRecord ? 'Hide' : 'Show'} the record
        </button>
      )}
      {isCurrent && showsRecord && (
        <pre className="output" tabIndex={0}>
          {toJsonString(CommitSchema, commit, { prettySpaces: 2 })}
        </pre>
      )}
    </div>
  );
}
