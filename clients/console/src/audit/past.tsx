import { AuditService } from '@cadre/contracts';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { keyOf, useCall, WorkspaceName } from '../api/calls.js';
import { audit } from '../api/transport.js';
import { Column, Columns } from '../board/column.js';
import { IssueLayout } from '../issue/issue-layout.js';
import { Overview } from '../issue/overview.js';
import { numberText } from '../ui/format.js';
import { Empty, Loaded } from '../ui/notice.js';
import { Scroller } from '../ui/virtual-list.js';

const PER_STATUS = 50;

export function PastBoard({ position }: { position: number }): ReactNode {
  const board = useCall(
    AuditService.method.replayBoard,
    { position: BigInt(position), perStatus: PER_STATUS },
    { follows: 'fixed', placeholderData: keepPreviousData },
  );
  return (
    <div className="pane past" aria-busy={board.isPlaceholderData}>
      <Loaded query={board}>
        {({ counts, issues }) =>
          counts.length === 0 ? (
            <Empty icon={History} title="There were no issues yet">
              Move the slider, or pick an event, to see the board as it was just after it.
            </Empty>
          ) : (
            <Columns counts={counts}>
              {(status, total) => (
                <Column
                  status={status}
                  total={total}
                  issues={issues.filter((issue) => issue.status === status)}
                  linkTo={(id) => `/audit?issue=${id}&at=${position}`}
                >
                  {total > PER_STATUS && (
                    <p className="group-title">and {numberText(total - PER_STATUS)} older</p>
                  )}
                </Column>
              )}
            </Columns>
          )
        }
      </Loaded>
    </div>
  );
}

export function PastIssue({ id, position }: { id: string; position: number }): ReactNode {
  const workspace = use(WorkspaceName);
  const request = { workspace, id, at: { case: 'position' as const, value: BigInt(position) } };
  const past = useQuery({
    queryKey: keyOf('fixed', 'Replay', request),
    queryFn: async ({ signal }) => {
      for await (const { item } of audit.replay(request, { signal }))
        if (item.case === 'issue' && item.value.id === id) return item.value;
      return null;
    },
    placeholderData: keepPreviousData,
  });
  return (
    <div className="pane past" aria-busy={past.isPlaceholderData}>
      <Loaded query={past}>
        {(issue) =>
          issue ? (
            <Scroller label="The issue as it was" className="issue-frame">
              <IssueLayout issue={issue} heading="h2" isPast>
                <Overview issue={issue} isPast />
              </IssueLayout>
            </Scroller>
          ) : (
            <Empty icon={History} title={`${id} did not exist yet`}>
              Move the slider on to see it filed.
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}
