import { type Issue, Status } from '@cadre/contracts';
import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleDotDashed,
  CircleSlash,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge, type Tone } from '../ui/badge.js';
import { labelOf } from '../ui/format.js';
import { standingText } from './standing.js';

const LOOKS: Record<Status, { icon: LucideIcon; tone: Tone }> = {
  [Status.UNSPECIFIED]: { icon: CircleDashed, tone: 'grey' },
  [Status.BACKLOG]: { icon: CircleDashed, tone: 'grey' },
  [Status.TODO]: { icon: Circle, tone: 'grey' },
  [Status.IN_PROGRESS]: { icon: CircleDotDashed, tone: 'blue' },
  [Status.IN_REVIEW]: { icon: CircleDot, tone: 'violet' },
  [Status.BLOCKED]: { icon: CircleAlert, tone: 'red' },
  [Status.DONE]: { icon: CircleCheck, tone: 'green' },
  [Status.CANCELLED]: { icon: CircleSlash, tone: 'grey' },
};

export function statusTone(status: Status): Tone {
  return LOOKS[status].tone;
}

export function StatusIcon({ status }: { status: Status }): ReactNode {
  const { icon: Icon, tone } = LOOKS[status];
  return <Icon className="toned" data-tone={tone} aria-hidden />;
}

export function StatusBadge({ status }: { status: Status }): ReactNode {
  return <Badge {...LOOKS[status]}>{labelOf(Status, status)}</Badge>;
}

/** Red for what is blocked, and amber for what else only a person can move. */
export function standingTone({ status, waiting }: Issue): Tone {
  if (status === Status.BLOCKED) return 'red';
  if (waiting?.needsPerson && status !== Status.BACKLOG) return 'amber';
  return status === Status.IN_PROGRESS && !waiting ? 'blue' : 'grey';
}

/** Who has the issue, or why it waits. */
export function Standing({ issue }: { issue: Issue }): ReactNode {
  const text = standingText(issue);
  return (
    <span className="small toned clamp standing" data-tone={standingTone(issue)} title={text}>
      {text}
    </span>
  );
}
