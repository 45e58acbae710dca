import { mirrorsProvider, sandboxProvider, type ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { Actions } from './actions.js';
import { IntegratorHandlers } from './integrator-handlers.js';
import { LandingQueue } from './landing-queue.js';
import { LandingSites } from './landing-site.js';
import { PullRequestDelivery } from './pull-request-delivery.js';
import { RestoreReconciliation } from './restore-reconciliation.js';
import { Reverts } from './reverts.js';
import { TurnKeeper } from './turn-keeper.js';

@Module({
  controllers: [IntegratorHandlers],
  providers: [
    Actions,
    TurnKeeper,
    LandingQueue,
    LandingSites,
    PullRequestDelivery,
    Reverts,
    RestoreReconciliation,
    mirrorsProvider,
    sandboxProvider,
  ],
})
class IntegratorModule {}

export const service: ServiceDefinition = { name: 'integrator', module: IntegratorModule };
