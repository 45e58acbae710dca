import { type Change, type CheckResult, type Issue, Verdict } from '@cadre/contracts';
import { isPlanId, isUser } from '@cadre/domain';
import { CircleCheck, CircleX, TriangleAlert } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import stripAnsi from 'strip-ansi';
import { ChangeDiff } from '../diff/change-diff.js';
import { LineCounts } from '../diff/line-counts.js';
import { Actor } from '../ui/actor.js';
import { Badge, type Tone } from '../ui/badge.js';
import { count, facts, short } from '../ui/format.js';
import { Markdown } from '../ui/markdown.js';
import { Loading } from '../ui/notice.js';
import { revealedLines } from '../ui/revealed.js';
import { Disclosure, Section } from '../ui/section.js';
import { liveRunOf, RunCard } from './runs.js';

const PlanCard = lazy(() => import('../chat/plan-card.js'));

const VERDICTS: Record<Verdict, { text: string; tone: Tone }> = {
  [Verdict.UNSPECIFIED]: { text: 'No verdict', tone: 'grey' },
  [Verdict.APPROVE]: { text: 'Approved', tone: 'green' },
  [Verdict.REQUEST_CHANGES]: { text: 'Asked for changes', tone: 'amber' },
  [Verdict.REJECT]: { text: 'Rejected', tone: 'red' },
  [Verdict.SKIPPED]: { text: 'Skipped', tone: 'grey' },
};

interface Props {
  issue: Issue;
  /** Leaves out what is fetched live, and so would be from the present. */
  isPast?: boolean;
}

/** All that an approver weighs: what was asked, what was done, and what the check and the reviewers said. */
export function Overview({ issue, isPast }: Props): ReactNode {
  const { id, body, change, action } = issue;
  const live = isPast ? undefined : liveRunOf(issue);
  return (
    <div className="stack loose">
      {body && (
        <Section title={isPlanId(id) ? 'Request' : 'Description'}>
          <Markdown text={body} />
        </Section>
      )}
      {isPlanId(id) && !isPast && (
        <Suspense fallback={<Loading />}>
          <PlanCard id={id} />
        </Suspense>
      )}
      {live && <RunCard key={live.id} run={live} />}
      {change && (
        <Section title={action ? 'Action' : 'Result'} aside={byline(change)}>
          {/* A command must be read exactly as it will run. */}
          {action ? (
            <pre className="card output">{revealedLines(change.summary)}</pre>
          ) : (
            <Markdown text={change.summary} />
          )}
          {change.files.length > 0 && <CheckOutput key={change.digest} check={change.check} />}
          <Verdicts issue={issue} />
        </Section>
      )}
      {change && change.files.length > 0 && (
        <Section
          title="Changes"
          aside={
            <>
              <span className="small muted">{count(change.files.length, 'file')}</span>
              <LineCounts files={change.files} />
              <code className="end muted" title={`Digest ${change.digest}`}>
                {short(change.digest)}
              </code>
            </>
          }
        >
          <ChangeDiff key={change.digest} change={change} name={id} />
        </Section>
      )}
      {!body && !change && !live && !isPlanId(id) && (
        <p className="muted">It has no description, and no change yet.</p>
      )}
    </div>
  );
}

function byline({ author, model }: Change): ReactNode {
  return <span className="small muted">{facts(author && `by ${author}`, model)}</span>;
}

function CheckOutput({ check }: { check: CheckResult | undefined }): ReactNode {
  if (!check)
    return (
      <p className="card padded row" data-tone="amber">
        <TriangleAlert className="toned" /> Unchecked: neither the issue nor its source has a check.
      </p>
    );
  const Icon = check.passed ? CircleCheck : CircleX;
  return (
    <Disclosure
      startsOpen={!check.passed}
      summary={
        <>
          <Icon className="toned" data-tone={check.passed ? 'green' : 'red'} />
          <span className="strong">Check {check.passed ? 'passed' : 'failed'}</span>
          {check.flaky && <Badge tone="amber">Flaky: it failed first</Badge>}
          <code className="muted truncate">{revealedLines(check.command)}</code>
        </>
      }
    >
      <pre className="output" tabIndex={0}>
        {stripAnsi(check.output).trim() || 'It printed nothing.'}
      </pre>
    </Disclosure>
  );
}

function Verdicts({ issue: { reviews, decisions } }: { issue: Issue }): ReactNode {
  const verdicts = [
    ...reviews
      // One decision by a person can settle both a review and the gate.
      .filter(({ reviewer }) => !isUser(reviewer) || !decisions.some(({ by }) => by === reviewer))
      .map(({ reviewer, verdict, summary, advice }) => ({
        by: reviewer,
        verdict,
        text: summary,
        stage: advice ? 'advice only, from the local model' : 'review',
      })),
    ...decisions.map(({ by, verdict, reason, inPlaceOf }) => ({
      by,
      verdict,
      text: reason,
      stage: facts('approver', ...inPlaceOf.map((other) => `in place of ${other}`)),
    })),
  ];
  if (verdicts.length === 0) return null;
  return (
    <ul className="card divided" aria-label="Verdicts">
      {verdicts.map(({ by, verdict, text, stage }, index) => (
        <li key={index} className="stack tight">
          <div className="row wrap">
            <span className="strong">{by ? <Actor actor={by} /> : 'No reviewer'}</span>
            <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].text}</Badge>
            <span className="small muted">{stage}</span>
          </div>
          {text && <Markdown text={text} />}
        </li>
      ))}
    </ul>
  );
}
