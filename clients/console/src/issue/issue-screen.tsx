import './issue.css';
import { type Issue, IssueService } from '@cadre/contracts';
import { isPlanId } from '@cadre/domain';
import { ChevronRight, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useBlob, useCall } from '../api/calls.js';
import { isTooLongToShow } from '../diff/line-counts.js';
import { useParameter } from '../ui/address.js';
import { BackLink } from '../ui/back-link.js';
import { Button } from '../ui/button.js';
import { Loaded, Notice } from '../ui/notice.js';
import { Tabs } from '../ui/section.js';
import { Scroller } from '../ui/virtual-list.js';
import { ActionBar } from './action-bar.js';
import { Comments } from './comments.js';
import { IssueLayout } from './issue-layout.js';
import { Overview } from './overview.js';
import { liveRunOf, Runs } from './runs.js';

interface Props {
  id: string;
  /** Set when it is shown beside the inbox. */
  inbox?: { onSettled: () => void };
}

export function IssueScreen({ id, inbox }: Props): ReactNode {
  return (
    <Loaded query={useCall(IssueService.method.getIssue, { id })}>
      {({ issue }) => issue && <IssuePage issue={issue} inbox={inbox} />}
    </Loaded>
  );
}

function IssuePage({ issue, inbox }: { issue: Issue; inbox: Props['inbox'] }): ReactNode {
  const { id, title, parent, comments, runs } = issue;
  const [asked] = useParameter('tab');

  // A change is never swapped under a reader's eyes: they ask for the newer one.
  const [held, hold] = useState(issue.change);
  if (!held && issue.change) hold(issue.change);
  const isOutdated = held !== undefined && issue.change?.digest !== held.digest;
  const shown = isOutdated ? held : issue.change;
  const diff = useBlob(shown && !isTooLongToShow(shown) ? shown.diffBlob : '');

  const path = `/${inbox ? 'inbox' : 'issues'}/${id}`;
  const tabs = [
    { id: '', href: path, label: 'Overview' },
    { id: 'comments', href: `${path}?tab=comments`, label: counted('Comments', comments.length) },
    { id: 'runs', href: `${path}?tab=runs`, label: counted('Runs', runs.length, liveRunOf(issue)) },
  ].filter((each) => each.id !== 'comments' || !isPlanId(id));
  const tab = tabs.find((each) => each.id === asked)?.id ?? '';

  // Only the overview shows the change. Once it has, a decision can follow from any tab.
  const [seenDigest, markSeen] = useState<string>();
  const isSeen = seenDigest === shown?.digest;
  if (!isSeen && tab === '' && diff.isSuccess) markSeen(shown?.digest);

  return (
    <>
      <div className="bar">
        {!inbox && <title>{`${title} · Cadre`}</title>}
        {inbox && <BackLink href="/inbox" label="Back to the inbox" />}
        <span className="row tight mono muted wide-only">
          {parent && (
            <>
              <Link href={`/issues/${parent}`}>{parent}</Link>
              <ChevronRight />
            </>
          )}
          <Link href={`/issues/${id}`}>{id}</Link>
        </span>
        <ActionBar
          issue={issue}
          seen={isSeen && !isOutdated ? shown : undefined}
          onSettled={inbox?.onSettled}
        />
      </div>
      <Scroller label="Issue" className="issue-frame">
        <IssueLayout issue={issue} heading={inbox ? 'h2' : 'h1'}>
          {isOutdated && (
            <Notice
              tone="blue"
              icon={RefreshCw}
              role="status"
              action={<Button onClick={() => hold(issue.change)}>Show it as it is now</Button>}
            >
              The change below has been replaced since you opened it.
            </Notice>
          )}
          <Tabs label="Parts of the issue" current={tab} tabs={tabs} />
          {tab === 'comments' && <Comments issue={issue} />}
          {tab === 'runs' && <Runs runs={runs} />}
          {tab === '' && (
            <Overview
              issue={isOutdated ? { ...issue, change: held, reviews: [], decisions: [] } : issue}
            />
          )}
        </IssueLayout>
      </Scroller>
    </>
  );
}

function counted(label: string, total: number, live?: unknown): ReactNode {
  return (
    <>
      {label}
      {total > 0 && <span className="muted small">{total}</span>}
      {live !== undefined && <span className="pulse" role="img" aria-label="live" />}
    </>
  );
}
