import { type Issue, IssueService, type Member, Status, WorkspaceService } from '@cadre/contracts';
import { isPlanId, managersOf } from '@cadre/domain';
import { GitBranch } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import { useCall } from '../api/calls.js';
import { liveRunOf } from '../issue/runs.js';
import { useViewer } from '../shell/viewer.js';
import { Avatar } from '../ui/actor.js';
import { Badge } from '../ui/badge.js';
import { facts } from '../ui/format.js';
import { Vacancies } from './sources.js';

/** The reporting lines, with what each member owns and does just now. */
export function Members(): ReactNode {
  const { members } = useViewer().config;
  const sources =
    useCall(WorkspaceService.method.listSources, {}, { follows: 'config' }).data?.sources ?? [];
  const active = useCall(IssueService.method.listIssues, {
    statuses: [Status.IN_PROGRESS, Status.IN_REVIEW],
    light: true,
    pageSize: 1000,
  }).data?.issues.filter(({ id }) => !isPlanId(id));
  const managers = useMemo(
    () => new Map(members.map(({ id }) => [id, managersOf(id, members, 1)[0]])),
    [members],
  );

  const reportsTo = (manager: string | undefined): ReactNode => {
    const reports = members.filter(({ id }) => managers.get(id) === manager);
    return (
      reports.length > 0 && (
        <ul className="lines" aria-label={manager ? `Reporting to ${manager}` : 'Reporting lines'}>
          {reports.map((member) => (
            <li key={member.id}>
              <MemberCard
                member={member}
                owned={sources
                  .filter(({ owners }) => owners.includes(member.id))
                  .map(({ name }) => name)}
                working={active?.filter((issue) => liveRunOf(issue)?.member === member.id) ?? []}
              />
              {reportsTo(member.id)}
            </li>
          ))}
        </ul>
      )
    );
  };
  return (
    <>
      <Vacancies sources={sources} />
      {reportsTo(undefined)}
    </>
  );
}

function MemberCard(props: { member: Member; owned: string[]; working: Issue[] }): ReactNode {
  const { id, name, title, role, runtime, owns, never } = props.member;
  return (
    <div className="card padded member">
      <Avatar actor={id} />
      <div className="stack tight grow">
        <div className="row wrap">
          <Link className="strong" href={`/board?assignee=${id}`}>
            {name}
          </Link>
          <span className="small muted">{facts(`@${id}`, title !== name && (title || role))}</span>
          {props.owned.map((source) => (
            <Badge key={source} tone="accent" icon={GitBranch}>
              {source}
            </Badge>
          ))}
          <span className="end small muted">on {runtime}</span>
        </div>
        {owns && <p className="muted">Owns: {owns}</p>}
        {never && <p className="muted">Never: {never}</p>}
        {props.working.map((issue) => (
          <Link key={issue.id} className="row" href={`/issues/${issue.id}`}>
            <span className="pulse" role="img" aria-label="At work on" />
            <span className="truncate link">{issue.title}</span>
          </Link>
        ))}
      </div>
    </div>
  );
}
