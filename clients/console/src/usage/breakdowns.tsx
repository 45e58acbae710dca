import type { GetUsageResponse, Usage } from '@cadre/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { IssueTitle } from '../issue/issue-title.js';
import { Actor } from '../ui/actor.js';
import { compactText, costText, numberText } from '../ui/format.js';

export const SHOWN = 15;

export function Breakdowns({ report }: { report: GetUsageResponse }): ReactNode {
  return (
    <>
      <div className="halves">
        <Breakdown by="Member" sums={report.members} name={(id) => <Actor actor={id} />} />
        <Breakdown by="Runtime" sums={report.runtimes} name={(runtime) => runtime} />
      </div>
      <Breakdown
        by="Epic or issue"
        sums={report.epics}
        name={(id) => (
          <Link className="clamp" href={`/issues/${id}`}>
            <IssueTitle id={id} />
          </Link>
        )}
      />
    </>
  );
}

interface Props {
  by: string;
  sums: Record<string, Usage>;
  name: (key: string) => ReactNode;
}

/** The dearest first. */
function Breakdown({ by, sums, name }: Props): ReactNode {
  const rows = Object.entries(sums).toSorted(
    ([, a], [, b]) => (b.costUsd ?? 0) - (a.costUsd ?? 0) || b.durationMs - a.durationMs,
  );
  return (
    <div className="card">
      <table className="table">
        <thead>
          <tr>
            <th>{rows.length > SHOWN ? `${by} (the dearest ${SHOWN})` : by}</th>
            <th className="number">Runs</th>
            <th className="number wide-only">Tokens</th>
            <th className="number">Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, SHOWN).map(([key, usage]) => (
            <tr key={key}>
              <th scope="row">{name(key)}</th>
              <td className="number">{numberText(usage.runs)}</td>
              <td className="number wide-only">
                {usage.tokens === undefined ? '–' : compactText(usage.tokens)}
              </td>
              <td className="number">{costText(usage)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
