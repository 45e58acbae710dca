import { type Run, RunKind, RunOutcome } from '@cadre/contracts';
import { clipStart } from '@cadre/domain';
import prettyMs from 'pretty-ms';
import { type ReactNode, useMemo } from 'react';
import stripAnsi from 'strip-ansi';
import { useBlob } from '../api/calls.js';
import { useLiveOutput } from '../api/streams.js';
import { Actor } from '../ui/actor.js';
import { Badge, type Tone } from '../ui/badge.js';
import { DownloadButton } from '../ui/download.js';
import { compactText, dollars, facts, labelOf } from '../ui/format.js';
import { Markdown } from '../ui/markdown.js';
import { Loaded } from '../ui/notice.js';
import { Disclosure } from '../ui/section.js';
import { Scroller } from '../ui/virtual-list.js';

const OUTCOME_TONES: Partial<Record<RunOutcome, Tone>> = {
  [RunOutcome.DONE]: 'green',
  [RunOutcome.FAILED]: 'red',
  [RunOutcome.BLOCKED]: 'red',
  [RunOutcome.OVER_BUDGET]: 'red',
  [RunOutcome.QUESTION]: 'amber',
};

/** A transcript may be 20 MiB. Its end is shown, and the whole can be saved. */
const SHOWN_CHARACTERS = 200_000;

export function liveRunOf({ runs }: { runs: readonly Run[] }): Run | undefined {
  return runs.findLast(({ outcome }) => outcome === RunOutcome.UNSPECIFIED);
}

export function Runs({ runs }: { runs: readonly Run[] }): ReactNode {
  if (runs.length === 0) return <p className="muted">No member has taken it up yet.</p>;
  return (
    <div className="stack">
      {runs.toReversed().map((run) => (
        <RunCard key={run.id} run={run} />
      ))}
    </div>
  );
}

export function RunCard({ run }: { run: Run }): ReactNode {
  const { id, kind, member, runtime, escalation, outcome, summary, record } = run;
  const isLive = outcome === RunOutcome.UNSPECIFIED;
  const tokens = (record?.inputTokens ?? 0) + (record?.outputTokens ?? 0);
  return (
    <Disclosure
      startsOpen={isLive}
      summary={
        <>
          <span className="strong">
            <Actor actor={member} />
          </span>
          <span className="muted">
            {facts(labelOf(RunKind, kind), runtime, record?.model, escalation && 'escalated')}
          </span>
          <span className="end small muted">
            {facts(
              record?.costUsd !== undefined && dollars(record.costUsd),
              tokens > 0 && `${compactText(tokens)} tokens`,
              record && prettyMs(record.durationMs, { unitCount: 2 }),
            )}
          </span>
          <Badge tone={isLive ? 'blue' : OUTCOME_TONES[outcome]}>
            {isLive ? 'Live' : labelOf(RunOutcome, outcome)}
          </Badge>
        </>
      }
    >
      {isLive ? (
        <LiveOutput run={id} />
      ) : (
        <Transcript name={id} hash={record?.transcriptBlob ?? ''} summary={summary} />
      )}
    </Disclosure>
  );
}

function LiveOutput({ run }: { run: string }): ReactNode {
  const text = useLiveOutput(run);
  return <Output text={text || 'What it prints from now on appears here.'} />;
}

function Transcript(props: { name: string; hash: string; summary: string }): ReactNode {
  const { name, hash, summary } = props;
  return (
    <>
      <div className="row run-summary">
        <div className="grow">
          <Markdown text={summary} />
        </div>
        {hash && <DownloadButton hash={hash} file={`${name}.txt`} label="Save the transcript" />}
      </div>
      <Loaded query={useBlob(hash)}>
        {(text) => <Output text={clipStart(text, SHOWN_CHARACTERS) || 'It printed nothing.'} />}
      </Loaded>
    </>
  );
}

function Output({ text }: { text: string }): ReactNode {
  const plain = useMemo(() => stripAnsi(text), [text]);
  return (
    <div className="transcript">
      <Scroller label="Transcript" followsEnd>
        <pre>{plain}</pre>
      </Scroller>
    </div>
  );
}
