import type { Change, Issue } from '@cadre/contracts';
import { Ban, Check, type LucideIcon, Play, Reply, RotateCw, Undo2, Unlink, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useViewer } from '../shell/viewer.js';
import { Button } from '../ui/button.js';
import { useShortcuts } from '../ui/shortcuts.js';
import { ApproveDialog, RejectDialog } from './decision-dialogs.js';
import { type Offer, offersFor } from './offers.js';
import {
  AnswerDialog,
  CancelDialog,
  type DialogProps,
  ResumeDialog,
  RetryDialog,
  StartDialog,
  UnblockDialog,
  UndoDialog,
} from './steering-dialogs.js';

interface Look {
  label: string;
  icon: LucideIcon;
  dialog: (props: DialogProps) => ReactNode;
  key?: string;
  /** Never the highlighted button. */
  isLastResort?: true;
}

const LOOKS: Record<Offer, Look> = {
  approve: { label: 'Approve', icon: Check, dialog: ApproveDialog, key: 'a' },
  reject: { label: 'Reject', icon: X, dialog: RejectDialog, key: 'r' },
  answer: { label: 'Answer', icon: Reply, dialog: AnswerDialog },
  retry: { label: 'Retry', icon: RotateCw, dialog: RetryDialog },
  start: { label: 'Start', icon: Play, dialog: StartDialog },
  resume: { label: 'Resume the team', icon: Play, dialog: ResumeDialog },
  unblock: { label: 'Drop a blocker', icon: Unlink, dialog: UnblockDialog, isLastResort: true },
  cancel: { label: 'Cancel', icon: Ban, dialog: CancelDialog, isLastResort: true },
  undo: { label: 'Undo', icon: Undo2, dialog: UndoDialog, isLastResort: true },
};

interface Props {
  issue: Issue;
  /** The change, once it has been on the screen and while it is the issue's current one. */
  seen: Change | undefined;
  onSettled: (() => void) | undefined;
}

export function ActionBar({ issue, seen, onSettled }: Props): ReactNode {
  const offers = offersFor(issue, useViewer());
  // A dialog is about the issue as it was when the dialog opened, whatever arrives behind it.
  const [open, setOpen] = useState<{ offer: Offer; issue: Issue }>();
  const opener = (offer: Offer): (() => void) | undefined => {
    const needsChange = offer === 'approve' || offer === 'reject';
    if (!offers.includes(offer) || (needsChange && !seen)) return undefined;
    return () => setOpen({ offer, issue: { ...issue, change: seen } });
  };
  useShortcuts({ a: opener('approve'), r: opener('reject') });

  const Dialog = open && LOOKS[open.offer].dialog;
  return (
    <div className="row end">
      {offers.toReversed().map((offer) => {
        const { label, icon, key, isLastResort } = LOOKS[offer];
        const isFirst = offer === offers[0];
        const onClick = opener(offer);
        return (
          <Button
            key={offer}
            icon={icon}
            shortcut={key}
            look={isLastResort ? 'quiet' : isFirst ? 'primary' : 'plain'}
            title={onClick ? undefined : 'First see the current change on the Overview tab'}
            disabled={!onClick}
            onClick={onClick}
          >
            {label}
          </Button>
        );
      })}
      {Dialog && (
        <Dialog issue={open.issue} onClose={() => setOpen(undefined)} onSettled={onSettled} />
      )}
    </div>
  );
}
