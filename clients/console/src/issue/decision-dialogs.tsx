import { IssueService, Reason } from '@cadre/contracts';
import { waitsFor } from '@cadre/domain';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '../api/calls.js';
import { LineCounts } from '../diff/line-counts.js';
import { Field, FormDialog, textOf } from '../ui/form-dialog.js';
import { count, facts, short } from '../ui/format.js';
import { Notice } from '../ui/notice.js';
import { announce } from '../ui/toasts.js';
import type { DialogProps } from './steering-dialogs.js';

export function ApproveDialog({ issue, onClose, onSettled }: DialogProps): ReactNode {
  const approve = useCommand(IssueService.method.approveIssue);
  const { id, title, source, action, change } = issue;
  const { digest = '', files = [], branch, check } = change ?? {};
  const submit = async (): Promise<void> => {
    await approve.mutateAsync({ id, digest });
    announce(`Approved ${id}.`);
    onSettled?.();
  };
  return (
    <FormDialog
      title={action ? `Run the action ${action}?` : 'Approve this change?'}
      verb="Approve"
      onSubmit={submit}
      onClose={onClose}
    >
      <div className="card padded stack tight">
        <span className="strong clamp">{title}</span>
        <span className="row wrap small muted">
          {facts(source, branch, !action && count(files.length, 'file'))}
          <LineCounts files={files} />
          <code className="end" title={digest}>
            {short(digest)}
          </code>
        </span>
      </div>
      {files.length > 0 && !check?.passed && (
        <Notice tone="amber" icon={TriangleAlert}>
          {check ? 'Its check failed.' : 'No check has run on it.'}
        </Notice>
      )}
      <p className="muted">Your approval is for exactly this. A newer change voids it.</p>
    </FormDialog>
  );
}

export function RejectDialog({ issue, onClose, onSettled }: DialogProps): ReactNode {
  const reject = useCommand(IssueService.method.rejectIssue);
  const retry = useCommand(IssueService.method.retryIssue);
  const { id, assignee, action, reverts, change } = issue;
  // A parked review goes back by itself, and the rest have nobody to go back to.
  const canSendBack = waitsFor(issue, Reason.APPROVAL) && !action && !reverts;
  const submit = async (form: FormData): Promise<void> => {
    await reject.mutateAsync({ id, digest: change?.digest, reason: textOf(form, 'reason') });
    if (form.has('fix')) await retry.mutateAsync({ id });
    announce(form.has('fix') ? `Sent ${id} back to ${assignee}.` : `Rejected ${id}.`);
    onSettled?.();
  };
  return (
    <FormDialog
      title="Reject this change"
      verb="Reject"
      keptAs={`Reject ${id}`}
      look="danger"
      onSubmit={submit}
      onClose={onClose}
    >
      <Field label="What is wrong, and what should be done instead?">
        <textarea className="input" name="reason" required />
      </Field>
      {canSendBack && (
        <label className="row">
          <input type="checkbox" name="fix" defaultChecked />
          Send it back to {assignee} for a fix
        </label>
      )}
    </FormDialog>
  );
}
