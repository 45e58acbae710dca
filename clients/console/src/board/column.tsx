import './board.css';
import { type Issue, Priority, RiskLevel, Status, type StatusCount } from '@cadre/contracts';
import { isPlanId } from '@cadre/domain';
import { ChevronsUp, Layers, ShieldAlert } from 'lucide-react';
import { Fragment, type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import { IssueTitle } from '../issue/issue-title.js';
import { Standing, StatusIcon } from '../issue/status.js';
import { Avatar } from '../ui/actor.js';
import { facts, labelOf, numberText } from '../ui/format.js';
import { Scroller, VirtualList } from '../ui/virtual-list.js';
import { groupedByEpic } from './epic-groups.js';

const { BACKLOG, TODO, IN_PROGRESS, IN_REVIEW, BLOCKED, DONE, CANCELLED } = Status;

interface ColumnsProps {
  counts: readonly StatusCount[];
  children: (status: Status, total: number) => ReactNode;
}

/** The statuses from left to right. An empty one folds up, to leave room for the rest. */
export function Columns({ counts, children }: ColumnsProps): ReactNode {
  return (
    <div className="columns">
      {[BACKLOG, TODO, IN_PROGRESS, IN_REVIEW, BLOCKED, DONE, CANCELLED].map((status) => {
        const total = counts.find((each) => each.status === status)?.count ?? 0;
        return total > 0 ? (
          <Fragment key={status}>{children(status, total)}</Fragment>
        ) : (
          <div key={status} className="column folded">
            <ColumnTitle status={status} total={0} />
          </div>
        );
      })}
    </div>
  );
}

interface ColumnProps {
  status: Status;
  total: number;
  issues: readonly Issue[];
  linkTo: (id: string) => string;
  linkToEpic?: (id: string) => string;
  onEnd?: (() => unknown) | undefined;
  /** What stands below the cards. */
  children?: ReactNode;
}

export function Column(props: ColumnProps): ReactNode {
  const { status, total, issues, linkTo, linkToEpic = linkTo, onEnd, children } = props;
  const rows = useMemo(() => groupedByEpic(issues), [issues]);
  return (
    <div className="column">
      <ColumnTitle status={status} total={total} />
      <Scroller label={labelOf(Status, status)} className="cards">
        <VirtualList items={rows} rowHeight={88} keyOf={({ key }) => key} onEnd={onEnd}>
          {(row) =>
            row.kind === 'heading' ? (
              <EpicHeading id={row.epic} href={linkToEpic(row.epic)} />
            ) : (
              <div className="card-slot" data-nested={row.isNested}>
                <Card issue={row.issue} href={linkTo(row.issue.id)} />
              </div>
            )
          }
        </VirtualList>
        {children}
      </Scroller>
    </div>
  );
}

function ColumnTitle({ status, total }: { status: Status; total: number }): ReactNode {
  return (
    <h2 className="row column-title">
      <StatusIcon status={status} />
      {labelOf(Status, status)} <span className="muted">{numberText(total)}</span>
    </h2>
  );
}

function EpicHeading({ id, href }: { id: string; href: string }): ReactNode {
  return (
    <Link className="row tight small muted epic-heading" href={href}>
      <Layers />
      <span className="truncate">
        <IssueTitle id={id} />
      </span>
    </Link>
  );
}

function Card({ issue, href }: { issue: Issue; href: string }): ReactNode {
  const { id, title, source, actor, assignee, priority, risk } = issue;
  const holder = actor || assignee;
  return (
    <Link className="card issue-card stack tight" href={href} data-epic={isPlanId(id)}>
      <span className="row tight small muted">
        {isPlanId(id) && <Layers />}
        <span className="truncate grow">
          {isPlanId(id) ? facts('Epic', id) : facts(id, source)}
        </span>
        {risk?.level === RiskLevel.HIGH && (
          <ShieldAlert className="toned" data-tone="red" role="img" aria-label="High risk" />
        )}
        {priority === Priority.HIGH && (
          <ChevronsUp className="toned" data-tone="amber" role="img" aria-label="High priority" />
        )}
        {holder && (
          <span className="row" role="img" aria-label={holder} title={holder}>
            <Avatar actor={holder} />
          </span>
        )}
      </span>
      <span className="strong clamp">{title}</span>
      <Standing issue={issue} />
    </Link>
  );
}
