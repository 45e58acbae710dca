import {
  type Issue,
  IssueService,
  Priority,
  type PullRequest,
  PullRequestState,
  RiskLevel,
} from '@cadre/contracts';
import { asUser, hasApproved, isFinished, isPlanId } from '@cadre/domain';
import { Check, UserMinus } from 'lucide-react';
import prettyMs from 'pretty-ms';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useCommand } from '../api/calls.js';
import { useViewer } from '../shell/viewer.js';
import { Actor } from '../ui/actor.js';
import { Badge, type Tone } from '../ui/badge.js';
import { Button } from '../ui/button.js';
import { FormDialog } from '../ui/form-dialog.js';
import { compactText, costText, count, facts, labelOf, short } from '../ui/format.js';
import { SafeLink } from '../ui/markdown.js';

const RISK_TONES: Record<RiskLevel, Tone> = {
  [RiskLevel.UNSPECIFIED]: 'grey',
  [RiskLevel.LOW]: 'green',
  [RiskLevel.MEDIUM]: 'amber',
  [RiskLevel.HIGH]: 'red',
};

interface Props {
  issue: Issue;
  isPast: boolean;
}

export function IssueFacts({ issue, isPast }: Props): ReactNode {
  const { id, source, assignee, reporter, risk, usage, priority, labels, chat } = issue;
  const { writePaths, commit, reverts, rounds, change, pullRequest } = issue;
  const rows: Record<string, ReactNode> = {
    Source: facts(source, change?.branch),
    Assignee: assignee && <Actor actor={assignee} />,
    Risk: risk && risk.level > RiskLevel.UNSPECIFIED && (
      <>
        <Badge tone={RISK_TONES[risk.level]}>{labelOf(RiskLevel, risk.level)}</Badge>
        <p className="small muted">{risk.reasons.join('; ')}</p>
      </>
    ),
    Approvers: issue.approvers.length > 0 && <Approvers issue={issue} isPast={isPast} />,
    Cost: usage && usage.runs > 0 && (
      <>
        {costText(usage)}
        <p className="small muted">
          {facts(
            count(usage.runs, 'run'),
            usage.tokens !== undefined && `${compactText(usage.tokens)} tokens`,
            prettyMs(usage.durationMs, { unitCount: 2 }),
          )}
        </p>
      </>
    ),
    'Pull request': pullRequest && <PullRequestFacts pull={pullRequest} />,
    Commit: commit && <code title={commit}>{short(commit)}</code>,
    'Sent back': rounds > 0 && count(rounds, 'time'),
    Priority: [Priority.LOW, Priority.HIGH].includes(priority) && labelOf(Priority, priority),
    Labels: labels.length > 0 && (
      <span className="row tight wrap">
        {labels.map((label) => (
          <Link key={label} href={`/board?label=${encodeURIComponent(label)}`}>
            <Badge>{label}</Badge>
          </Link>
        ))}
      </span>
    ),
    'May write': writePaths.length > 0 && <code>{writePaths.join(', ')}</code>,
    'Part of': issue.parent && issueLinks([issue.parent]),
    'Filed under it': !isPlanId(id) && issue.children.length > 0 && issueLinks(issue.children),
    'Depends on': issue.blockedBy.length > 0 && issueLinks(issue.blockedBy),
    Reverts: reverts && issueLinks([reverts]),
    'Filed by': reporter && <Actor actor={reporter} />,
    'See also': (
      <span className="row">
        {chat && (
          <Link className="link" href={`/chats/${chat}`}>
            Chat
          </Link>
        )}
        <Link className="link" href={isPast ? `/issues/${id}` : `/audit?issue=${id}`}>
          {isPast ? 'As it is now' : 'History'}
        </Link>
      </span>
    ),
  };
  return (
    <dl className="issue-facts">
      {Object.entries(rows)
        .filter(([, value]) => Boolean(value))
        .map(([name, value]) => (
          <div key={name}>
            <dt className="small muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** The facts that a decision turns on, for where the whole list is below the diff. */
export function IssueGist({
  issue: { source, assignee, risk, usage },
}: {
  issue: Issue;
}): ReactNode {
  return (
    <p className="issue-gist row wrap small muted">
      {facts(source, assignee, usage?.costUsd !== undefined && costText(usage))}
      {risk && risk.level > RiskLevel.LOW && (
        <Badge tone={RISK_TONES[risk.level]}>{labelOf(RiskLevel, risk.level)} risk</Badge>
      )}
    </p>
  );
}

function issueLinks(ids: readonly string[]): ReactNode {
  return (
    <span className="row wrap">
      {ids.map((id) => (
        <Link key={id} className="link mono" href={`/issues/${id}`}>
          {id}
        </Link>
      ))}
    </span>
  );
}

function PullRequestFacts({ pull }: { pull: PullRequest }): ReactNode {
  return (
    <>
      <SafeLink href={pull.url}>#{pull.number}</SafeLink> {labelOf(PullRequestState, pull.state)}
      {pull.mergedBy && ` by ${pull.mergedBy}`}
      {pull.altered && <Badge tone="amber">Altered outside Cadre</Badge>}
      <p className="small muted">{pull.problem}</p>
    </>
  );
}

function Approvers({ issue, isPast }: Props): ReactNode {
  const mayRemove = useViewer().may('removeApprover') && !isFinished(issue) && !isPast;
  const remove = useCommand(IssueService.method.removeApprover);
  const [removing, setRemoving] = useState('');
  return (
    <>
      <ul>
        {issue.approvers.map((approver) => (
          <li key={approver} className="row tight approver">
            <Actor actor={approver.startsWith('member:') ? approver : asUser(approver)} />
            {hasApproved(approver, issue.decisions) ? (
              <Check className="toned" data-tone="green" role="img" aria-label="has approved" />
            ) : (
              mayRemove && (
                <Button
                  look="quiet"
                  icon={UserMinus}
                  aria-label={`Remove the approver ${approver}`}
                  onClick={() => setRemoving(approver)}
                />
              )
            )}
          </li>
        ))}
      </ul>
      {removing && (
        <FormDialog
          title={`Remove the approver ${removing}?`}
          verb="Remove"
          look="danger"
          onSubmit={() => remove.mutateAsync({ id: issue.id, approver: removing })}
          onClose={() => setRemoving('')}
        >
          <p className="muted">If nobody else is left to decide, the change lands without them.</p>
        </FormDialog>
      )}
    </>
  );
}
