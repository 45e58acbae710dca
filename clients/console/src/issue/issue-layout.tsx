import { type Issue, Reason, Status } from '@cadre/contracts';
import { isPlanId, waitsFor } from '@cadre/domain';
import { CircleAlert, Clock, Hand } from 'lucide-react';
import type { ReactNode } from 'react';
import { Markdown } from '../ui/markdown.js';
import { Notice } from '../ui/notice.js';
import { CommandLine } from '../ui/section.js';
import { IssueFacts, IssueGist } from './issue-facts.js';
import { standingText } from './standing.js';
import { Standing, standingTone, StatusBadge } from './status.js';

interface Props {
  issue: Issue;
  heading: 'h1' | 'h2';
  /** Nothing can be done to an issue as it once was. */
  isPast?: boolean;
  children: ReactNode;
}

/** An issue's title, standing and facts, around whatever part of it is open. */
export function IssueLayout({
  issue,
  heading: Heading,
  isPast = false,
  children,
}: Props): ReactNode {
  const { title, status, waiting } = issue;
  const needsExplaining =
    !isPlanId(issue.id) && (waiting?.detail || waitsFor(issue, Reason.NO_OWNER));
  return (
    <article className="issue">
      <div className="issue-head stack">
        <Heading className="issue-title">{title}</Heading>
        <div className="row">
          <StatusBadge status={status} />
          {!needsExplaining && status !== Status.CANCELLED && <Standing issue={issue} />}
        </div>
        <IssueGist issue={issue} />
        {needsExplaining && <WhyItWaits issue={issue} />}
      </div>
      <IssueFacts issue={issue} isPast={isPast} />
      <div className="issue-body stack">{children}</div>
    </article>
  );
}

function WhyItWaits({ issue }: { issue: Issue }): ReactNode {
  const { status, waiting, next } = issue;
  const icon = status === Status.BLOCKED ? CircleAlert : waiting?.needsPerson ? Hand : Clock;
  return (
    <Notice tone={standingTone(issue)} icon={icon}>
      <span className="strong">{standingText(issue)}</span>
      {waiting?.detail && <Markdown text={waiting.detail} />}
      {waitsFor(issue, Reason.NO_OWNER) && <CommandLine command={next} />}
    </Notice>
  );
}
