import { timestampMs } from '@bufbuild/protobuf/wkt';
import {
  FailedDeliverySchema,
  SinkTestSchema,
  type FailedDelivery,
  type SinkTest,
} from '@cadre/contracts';
import prettyMs from 'pretty-ms';
import { columns, count, excerpt, facts, indent, lines, paragraphs } from '../terminal/layout.js';
import { bold, dim, green, red } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { messageJson } from './message-json.js';

export const failedDeliveriesView: View<FailedDelivery[]> = {
  json: (deliveries) =>
    deliveries.map((delivery) => messageJson(FailedDeliverySchema, delivery, ['issue'])),
  text: (deliveries) =>
    deliveries.length > 0
      ? paragraphs(deliveries.map(deliveryText), dim('Next: cadre notify retry --all'))
      : 'No failed deliveries.',
};

function deliveryText({ id, text, error, attempts, nextAttempt }: FailedDelivery): string {
  const waitMs = nextAttempt && Math.max(timestampMs(nextAttempt) - Date.now(), 1_000);
  const next = waitMs ? `next in ${prettyMs(waitMs, { compact: true })}` : 'given up';
  return lines(
    `${bold(id)}  ${facts(count(attempts, 'attempt'), next)}`,
    indent(lines(red(error), dim(excerpt(text, 100)))),
  );
}

export const sinkTestsView: View<SinkTest[]> = {
  json: (results) => results.map((result) => messageJson(SinkTestSchema, result, ['error'])),
  text: (results) =>
    columns(results.map(({ sink, error }) => [sink, error ? red(error) : green('delivered')])),
};
