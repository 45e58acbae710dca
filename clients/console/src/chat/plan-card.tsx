import './chat.css';
import { ChatService, IssueService, type Plan, PlanStage, Status } from '@cadre/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useCall } from '../api/calls.js';
import { Standing, StatusIcon, statusTone } from '../issue/status.js';
import { useViewer } from '../shell/viewer.js';
import { Badge } from '../ui/badge.js';
import { labelOf } from '../ui/format.js';
import { Markdown } from '../ui/markdown.js';
import { Loaded } from '../ui/notice.js';
import { PlanEditor } from './plan-editor.js';
import { DraftNode, PlanGraph } from './plan-graph.js';

/** A plan as a graph of its issues: editable until it is accepted, and then filling in. */
export default function PlanCard({ id }: { id: string }): ReactNode {
  const { may } = useViewer();
  return (
    <Loaded query={useCall(ChatService.method.getPlan, { id })}>
      {({ plan }) => {
        if (!plan) return null;
        const isProposed = plan.stage === PlanStage.AWAITING_APPROVAL;
        return (
          <section className="card plan" aria-label={`Plan ${id}`}>
            <div className="stack tight plan-head">
              <div className="row wrap">
                <span className="strong">{plan.title}</span>
                <Badge tone={isProposed ? 'amber' : statusTone(plan.status)}>
                  {plan.stage === PlanStage.REPORTED
                    ? labelOf(Status, plan.status)
                    : labelOf(PlanStage, plan.stage)}
                </Badge>
              </div>
              {plan.summary && <Markdown text={plan.summary} />}
            </div>
            {isProposed && may('acceptPlan') ? (
              <PlanEditor plan={plan} />
            ) : (
              <Progress plan={plan} />
            )}
          </section>
        );
      }}
    </Loaded>
  );
}

function Progress({ plan: { id, issues: drafts, children } }: { plan: Plan }): ReactNode {
  const list = IssueService.method.listIssues;
  const under = useCall(
    list,
    { parent: id, light: true, pageSize: 1000 },
    { enabled: children.length > 0 },
  );
  // A plan of one issue is not its parent.
  const lone = useCall(
    list,
    { text: children[0], light: true },
    { enabled: drafts.length === 1 && children.length > 0 },
  );
  const filed = [under, lone].flatMap(({ data }) => data?.issues ?? []);
  const issues = new Map(filed.map((issue) => [issue.id, issue]));
  const idOf = (key: string): string =>
    children[drafts.findIndex((draft) => draft.key === key)] ?? key;

  const planned = drafts.map((draft) => ({
    id: idOf(draft.key),
    after: draft.blockedBy.map(idOf),
    draft,
  }));
  const adopted = children.slice(drafts.length).flatMap((child) => {
    const issue = issues.get(child);
    return issue ? { id: child, after: issue.blockedBy, draft: issue } : [];
  });
  const done = children.filter((child) => issues.get(child)?.status === Status.DONE).length;

  return (
    <>
      <PlanGraph
        nodes={[...planned, ...adopted]}
        isDone={(node) => issues.get(node)?.status === Status.DONE}
      >
        {(node) => {
          const issue = issues.get(node.id);
          if (!issue)
            return (
              <div className="plan-node">
                <DraftNode draft={node.draft} />
              </div>
            );
          return (
            <Link
              className="plan-node"
              href={`/issues/${issue.id}`}
              data-tone={statusTone(issue.status)}
            >
              <DraftNode draft={issue} icon={<StatusIcon status={issue.status} />} />
              <Standing issue={issue} />
            </Link>
          );
        }}
      </PlanGraph>
      {children.length > 0 && (
        <div className="row plan-foot small muted">
          <progress value={done} max={children.length} aria-label="Issues done" />
          {done} of {children.length} done
        </div>
      )}
    </>
  );
}
