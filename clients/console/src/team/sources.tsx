import { SourceRole, type SourceSummary, WorkspaceService } from '@cadre/contracts';
import { distinct, listed } from '@cadre/domain';
import { UserPlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useCall } from '../api/calls.js';
import { Actor } from '../ui/actor.js';
import { Badge } from '../ui/badge.js';
import { facts, labelOf } from '../ui/format.js';
import { Loaded, Notice } from '../ui/notice.js';
import { CommandLine } from '../ui/section.js';

export function Sources(): ReactNode {
  return (
    <Loaded query={useCall(WorkspaceService.method.listSources, {}, { follows: 'config' })}>
      {({ sources }) => (
        <>
          <Vacancies sources={sources} />
          <div className="card">
            <table className="table sources">
              <thead>
                <tr>
                  {['Source', 'Role', 'Owners', 'Support'].map((heading) => (
                    <th key={heading}>{heading}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {sources.map((source) => (
                  <SourceRow key={source.name} source={source} />
                ))}
              </tbody>
            </table>
          </div>
        </>
      )}
    </Loaded>
  );
}

function SourceRow({ source }: { source: SourceSummary }): ReactNode {
  const { name, repo, branch, role, evidence, owners, support } = source;
  return (
    <tr>
      <td>
        <Link className="strong" href={`/board?source=${encodeURIComponent(name)}`}>
          {name}
        </Link>
        <p className="small muted">{facts(repo, branch)}</p>
      </td>
      <td>
        {labelOf(SourceRole, role)}
        <ul className="small muted">
          {evidence.map((sign) => (
            <li key={sign}>{sign}</li>
          ))}
        </ul>
      </td>
      <td>
        <div className="stack tight">
          {owners.map((owner) => (
            <Actor key={owner} actor={owner} />
          ))}
        </div>
        {owners.length === 0 && <Badge tone="amber">No owner</Badge>}
      </td>
      <td className="muted">{listed(support)}</td>
    </tr>
  );
}

/** Whom to hire. A card is a file in the workspace's folder, so it takes the command line. */
export function Vacancies({ sources }: { sources: readonly SourceSummary[] }): ReactNode {
  return distinct(sources.map(({ hire }) => hire).filter(Boolean)).map((role) => (
    <Notice
      key={role}
      tone="amber"
      icon={UserPlus}
      action={<CommandLine command={`cadre team hire ${role}`} />}
    >
      Nobody owns {listed(sources.filter(({ hire }) => hire === role).map(({ name }) => name))}.
      Hire a specialist for {role}.
    </Notice>
  ));
}
