import { Bus } from '@cadre/bus';
import {
  NotifierService,
  ProjectorService,
  type DismissDeliveryRequest,
  type ListFailedDeliveriesRequest,
  type NotificationService,
  type RetryDeliveryRequest,
  type SendTestNoticeRequest,
} from '@cadre/contracts';
import {
  dismissDelivery,
  LONGEST_ATTEMPT_MS,
  messageAggregate,
  parseDeliveryId,
  requireSink,
  retryDelivery,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import type { Admitted, Api, Reply } from './api.js';

type Service = typeof NotificationService;

@Injectable()
export class NotificationApi implements Api<Service> {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
  ) {}

  async listFailedDeliveries(
    request: ListFailedDeliveriesRequest,
  ): Reply<Service, 'listFailedDeliveries'> {
    const { page } = await this.bus.call(ProjectorService.method.findFailedDeliveries, {
      request,
      after: await upToNow(this.log),
    });
    // A misspelt name must not pass for good news. A sink that has left the config may still be listed.
    if (request.sink && !request.pageToken && !page?.deliveries.length)
      requireSink((await this.log.workspace(request.workspace)).config, request.sink);
    return page ?? {};
  }

  async retryDelivery(
    { workspace: name, id }: RetryDeliveryRequest,
    call: Admitted,
  ): Reply<Service, 'retryDelivery'> {
    const { message, sink } = parseDeliveryId(id);
    const workspace = await this.log.workspace(name);
    await this.log.ensure(
      messageAggregate,
      { workspace: name, id: message },
      perSink(call, sink),
      (posted) => retryDelivery(posted, workspace, sink),
    );
    return {};
  }

  async dismissDelivery(
    { workspace, id }: DismissDeliveryRequest,
    call: Admitted,
  ): Reply<Service, 'dismissDelivery'> {
    const { message, sink } = parseDeliveryId(id);
    await this.log.ensure(
      messageAggregate,
      { workspace, id: message },
      perSink(call, sink),
      (posted) => dismissDelivery(posted, sink),
    );
    return {};
  }

  async sendTestNotice(
    { workspace, sink }: SendTestNoticeRequest,
    { origin }: Admitted,
  ): Reply<Service, 'sendTestNotice'> {
    const { results } = await this.bus.call(
      NotifierService.method.testSinks,
      { workspace, sink, origin },
      { timeoutMs: LONGEST_ATTEMPT_MS + 10_000 },
    );
    return { results };
  }
}

/** A notice's deliveries share one aggregate, but a key that is used on one does not stand for another. */
function perSink(call: Admitted, sink: string): Admitted {
  return { ...call, idempotencyKey: call.idempotencyKey && `${call.idempotencyKey}${sink}` };
}
