import { type Issue, IssueService, WorkspaceService } from '@cadre/contracts';
import { isPlanId } from '@cadre/domain';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useCommand } from '../api/calls.js';
import { Field, FormDialog, textOf } from '../ui/form-dialog.js';
import { Markdown } from '../ui/markdown.js';
import { announce } from '../ui/toasts.js';
import { MentionField } from './mention-field.js';

export interface DialogProps {
  issue: Issue;
  onClose: () => void;
  /** The issue no longer needs this user. */
  onSettled: (() => void) | undefined;
}

interface StepProps extends DialogProps {
  title: string;
  verb: string;
  look?: 'danger';
  send: (form: FormData) => Promise<unknown>;
  /** What the user is told afterwards. */
  done: string;
  children: ReactNode;
}

function Step({ issue, send, done, onSettled, ...dialog }: StepProps): ReactNode {
  const submit = async (form: FormData): Promise<void> => {
    await send(form);
    announce(done);
    onSettled?.();
  };
  return <FormDialog {...dialog} keptAs={`${dialog.verb} ${issue.id}`} onSubmit={submit} />;
}

export function AnswerDialog(props: DialogProps): ReactNode {
  const { id, waiting } = props.issue;
  const { mutateAsync } = useCommand(IssueService.method.commentOnIssue);
  return (
    <Step
      {...props}
      title="Answer the question"
      verb="Answer"
      send={(form) => mutateAsync({ id, text: textOf(form, 'text') })}
      done={`Answered ${id}.`}
    >
      <Markdown text={waiting?.detail ?? ''} />
      <MentionField label="Your answer" />
    </Step>
  );
}

export function RetryDialog(props: DialogProps): ReactNode {
  const { id } = props.issue;
  const { mutateAsync } = useCommand(IssueService.method.retryIssue);
  return (
    <Step
      {...props}
      title={isPlanId(id) ? 'Retry its blocked issues' : 'Retry this issue'}
      verb="Retry"
      send={(form) => mutateAsync({ id, guidance: textOf(form, 'guidance') })}
      done={`Retrying ${id}.`}
    >
      <Field label="Guidance for the next run (optional)">
        <textarea className="input" name="guidance" />
      </Field>
    </Step>
  );
}

export function StartDialog(props: DialogProps): ReactNode {
  const { id, title } = props.issue;
  const { mutateAsync } = useCommand(IssueService.method.startIssue);
  return (
    <Step
      {...props}
      title="Take it out of the backlog?"
      verb="Start"
      send={() => mutateAsync({ id })}
      done={`Started ${id}.`}
    >
      <p className="muted clamp">{title}</p>
    </Step>
  );
}

export function ResumeDialog(props: DialogProps): ReactNode {
  const { mutateAsync } = useCommand(WorkspaceService.method.setPaused);
  return (
    <Step
      {...props}
      title="Resume the team?"
      verb="Resume"
      send={() => mutateAsync({ paused: false })}
      done="The team is at work again."
    >
      <p className="muted">Every queued run may start, on rate-limited runtimes too.</p>
    </Step>
  );
}

export function UnblockDialog(props: DialogProps): ReactNode {
  const { id, waiting } = props.issue;
  const { mutateAsync } = useCommand(IssueService.method.dropBlocker);
  return (
    <Step
      {...props}
      title="Go ahead without a blocker"
      verb="Drop it"
      send={(form) => mutateAsync({ id, blocker: textOf(form, 'blocker') })}
      done={`${id} no longer waits for it.`}
    >
      <Field label="Blocker">
        <select className="input" name="blocker">
          {waiting?.on.map((blocker) => (
            <option key={blocker}>{blocker}</option>
          ))}
        </select>
      </Field>
    </Step>
  );
}

export function CancelDialog(props: DialogProps): ReactNode {
  const { id } = props.issue;
  const { mutateAsync } = useCommand(IssueService.method.cancelIssue);
  const what = isPlanId(id) ? 'epic' : 'issue';
  return (
    <Step
      {...props}
      title={isPlanId(id) ? 'Cancel this epic and its open issues?' : 'Cancel this issue?'}
      verb={`Cancel the ${what}`}
      look="danger"
      send={(form) => mutateAsync({ id, reason: textOf(form, 'reason') })}
      done={`Cancelled ${id}.`}
    >
      <p className="muted">Live runs end at once. The work so far is kept, and does not land.</p>
      <Field label="Reason (optional)">
        <input className="input" name="reason" autoComplete="off" />
      </Field>
    </Step>
  );
}

export function UndoDialog({ issue: { id, commit }, onClose }: DialogProps): ReactNode {
  const [, navigate] = useLocation();
  const { mutateAsync } = useCommand(IssueService.method.undoIssue);
  const submit = async (): Promise<void> => {
    const { issue: revert } = await mutateAsync({ id });
    announce(`Filed a revert of ${id}.`);
    if (revert) navigate(`/issues/${revert.id}`);
  };
  return (
    <FormDialog
      title="Undo this change?"
      verb="Undo"
      look="danger"
      onSubmit={submit}
      onClose={onClose}
    >
      <p className="muted">
        Cadre files a revert of <code>{commit.slice(0, 7)}</code>, which passes the check and the
        gate before it lands. This counts as your approval of it.
      </p>
    </FormDialog>
  );
}
