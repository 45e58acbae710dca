import { type ChatMessage, IssueService, RiskLevel, Status } from '@cadre/contracts';
import { AtSign, CheckCheck, MousePointerClick } from 'lucide-react';
import { type ReactNode, useMemo, useRef } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import { useCall } from '../api/calls.js';
import { LineCounts } from '../diff/line-counts.js';
import { IssueScreen } from '../issue/issue-screen.js';
import { standingTone } from '../issue/status.js';
import { useViewer } from '../shell/viewer.js';
import { Badge } from '../ui/badge.js';
import { facts, numberText } from '../ui/format.js';
import { Empty, Loaded } from '../ui/notice.js';
import { useShortcuts } from '../ui/shortcuts.js';
import { Time } from '../ui/time.js';
import { type ListHandle, Scroller, VirtualList } from '../ui/virtual-list.js';
import { type InboxItem, inboxItems, useInbox } from './inbox.js';

/** On a phone the list and the open issue take turns. */
const SIDE_BY_SIDE = matchMedia('(width >= 760px)');

export function InboxScreen({ id }: { id: string | undefined }): ReactNode {
  const inbox = useInbox();
  const [, navigate] = useLocation();
  const list = useRef<ListHandle>(null);
  const items = useMemo(() => inboxItems(inbox.data?.issues ?? []), [inbox.data]);
  const mentions = inbox.data?.mentions ?? [];
  const at = items.findIndex(({ issue }) => issue.id === id);

  const step = (by: number): void => {
    const next = items[at + by];
    if (!next) return;
    navigate(`/inbox/${next.issue.id}`, { replace: true });
    list.current?.show(at + by);
  };
  const moveOn = (): void => {
    const next = items[at + 1] ?? items[at - 1];
    navigate(next ? `/inbox/${next.issue.id}` : '/inbox', { state: { settled: id } });
  };
  useShortcuts({ j: () => step(1), k: () => step(-1) });

  // What was just settled is in the list until that has been asked for again.
  const settled = (history.state as { settled?: string } | null)?.settled;
  const first = items.find(({ issue }) => issue.id !== settled);
  if (!id && first && SIDE_BY_SIDE.matches)
    return <Redirect to={`/inbox/${first.issue.id}`} replace />;

  const header = (
    <div className="bar">
      <title>{`${items.length > 0 ? `(${items.length}) ` : ''}Inbox · Cadre`}</title>
      <h1>Inbox</h1>
      {items.length > 0 && <span className="muted">{numberText(items.length)}</span>}
      <BacklogLink />
    </div>
  );
  if (!id && items.length + mentions.length === 0)
    return (
      <>
        {header}
        <Loaded query={inbox}>{() => <AllClear />}</Loaded>
      </>
    );
  return (
    <div className="split" data-open={id !== undefined}>
      <div className="pane">
        {header}
        <Scroller label="What needs you">
          <VirtualList ref={list} items={items} rowHeight={76} keyOf={({ issue }) => issue.id}>
            {(item) => <Entry item={item} isOpen={item.issue.id === id} />}
          </VirtualList>

          {mentions.length > 0 && <h2 className="group-title">Mentions</h2>}
          {mentions.toReversed().map((mention) => (
            <Mention key={mention.id} mention={mention} />
          ))}
        </Scroller>
      </div>
      <div className="pane">
        {id && <IssueScreen key={id} id={id} inbox={{ onSettled: moveOn }} />}
        {!id && items.length === 0 && <AllClear />}
        {!id && items.length > 0 && (
          <Empty icon={MousePointerClick} title="Pick an item">
            It opens here, with all that you need to decide.
          </Empty>
        )}
      </div>
    </div>
  );
}

function BacklogLink(): ReactNode {
  const { data } = useCall(IssueService.method.countIssues, {
    statuses: [Status.BACKLOG],
    epics: false,
  });
  const total = data?.counts[0]?.count;
  if (!total) return null;
  return (
    <Link className="end small link" href="/board">
      {numberText(total)} in the backlog
    </Link>
  );
}

function Entry({ item, isOpen }: { item: InboxItem; isOpen: boolean }): ReactNode {
  const { id, title, source, assignee, change, risk, updateTime } = item.issue;
  return (
    <>
      {item.heading && <h2 className="group-title">{item.heading}</h2>}
      <Link className="entry" href={`/inbox/${id}`} aria-current={isOpen ? 'true' : undefined}>
        <span className="strong clamp">{title}</span>
        <span className="row small muted">
          <span className="truncate">{facts(source, assignee !== source && assignee, id)}</span>
          <span className="end">
            <Time at={updateTime} />
          </span>
        </span>
        <span className="row">
          <Badge tone={standingTone(item.issue)}>{item.verb}</Badge>
          {risk?.level === RiskLevel.HIGH && <Badge tone="red">High risk</Badge>}
          {change && <LineCounts files={change.files} />}
        </span>
      </Link>
    </>
  );
}

function Mention({ mention: { issue, text, time } }: { mention: ChatMessage }): ReactNode {
  return (
    <Link className="entry" href={`/inbox/${issue}?tab=comments`}>
      <span className="clamp">{text}</span>
      <span className="row tight muted">
        <AtSign /> <Time at={time} />
      </span>
    </Link>
  );
}

function AllClear(): ReactNode {
  const ask = useViewer().may('ask') && (
    <Link className="button" href="/chats/new">
      Ask for something
    </Link>
  );
  return (
    <Empty icon={CheckCheck} title="Nothing needs you" action={ask}>
      Approvals, plans, questions and blocked issues appear here as soon as they wait for you.
    </Empty>
  );
}
