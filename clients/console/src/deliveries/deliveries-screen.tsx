import { type FailedDelivery, NotificationService } from '@cadre/contracts';
import { MailCheck, RotateCw, Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { moreOf, useCommand, usePages } from '../api/calls.js';
import { useViewer } from '../shell/viewer.js';
import { Badge } from '../ui/badge.js';
import { Button } from '../ui/button.js';
import { count, facts } from '../ui/format.js';
import { Markdown } from '../ui/markdown.js';
import { Empty, Loaded, Problem } from '../ui/notice.js';
import { exactTime, Time } from '../ui/time.js';
import { Scroller, VirtualList } from '../ui/virtual-list.js';

const { listFailedDeliveries, retryDelivery, dismissDelivery, sendTestNotice } =
  NotificationService.method;

/** Notices that a webhook, Slack or a mail server has not taken. */
export default function DeliveriesScreen(): ReactNode {
  const pages = usePages(listFailedDeliveries, {});
  const test = useCommand(sendTestNotice);
  const failed = pages.data?.pages.flatMap((page) => page.deliveries) ?? [];
  return (
    <>
      <div className="bar">
        <title>Deliveries · Cadre</title>
        <h1>Failed deliveries</h1>
        {useViewer().may('sendTestNotice') && (
          <Button
            className="end"
            icon={Send}
            isBusy={test.isPending}
            onClick={() => test.mutate({})}
          >
            Send a test
          </Button>
        )}
      </div>
      <Scroller label="Failed deliveries" className="page stack">
        <Problem error={test.error} />
        {test.data && (
          <ul className="card divided" aria-label="Test results">
            {test.data.results.map(({ sink, type, error }) => (
              <li key={sink} className="row wrap">
                <span className="strong">{sink}</span>
                <Badge tone={error ? 'red' : 'green'}>
                  {error ? 'Test failed' : 'Took the test'}
                </Badge>
                <span className="muted">{facts(type, error)}</span>
              </li>
            ))}
          </ul>
        )}
        <Loaded query={pages}>
          {() =>
            failed.length === 0 && (
              <Empty icon={MailCheck} title="No delivery has failed">
                A notice that a webhook, Slack or the mail server does not take is listed here.
              </Empty>
            )
          }
        </Loaded>
        <VirtualList items={failed} rowHeight={120} keyOf={({ id }) => id} onEnd={moreOf(pages)}>
          {(delivery) => <Failure delivery={delivery} />}
        </VirtualList>
      </Scroller>
    </>
  );
}

function Failure({ delivery }: { delivery: FailedDelivery }): ReactNode {
  const { id, sink, text, time, attempts, error, nextAttempt } = delivery;
  const { may } = useViewer();
  const retry = useCommand(retryDelivery);
  const dismiss = useCommand(dismissDelivery);
  return (
    <div className="card padded stack tight spaced">
      <div className="row wrap">
        <span className="strong">{sink}</span>
        <Badge tone={nextAttempt ? 'amber' : 'red'}>
          {nextAttempt ? 'Still trying' : 'Waits for you'}
        </Badge>
        <Time at={time} />
        <span className="row end">
          <Button look="quiet" isBusy={dismiss.isPending} onClick={() => dismiss.mutate({ id })}>
            Dismiss
          </Button>
          {may('retryDelivery') && (
            <Button icon={RotateCw} isBusy={retry.isPending} onClick={() => retry.mutate({ id })}>
              Retry
            </Button>
          )}
        </span>
      </div>
      <Markdown text={text} />
      <p className="small muted">
        {facts(
          error,
          count(attempts, 'attempt'),
          nextAttempt && `next at ${exactTime(nextAttempt)}`,
        )}
      </p>
      <Problem error={retry.error ?? dismiss.error} />
    </div>
  );
}
