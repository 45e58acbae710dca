import { mirrorsProvider, type ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { Filing } from './filing.js';
import { RouterHandlers } from './router-handlers.js';
import { Routing } from './routing.js';
import { Workloads } from './workloads.js';

@Module({ controllers: [RouterHandlers], providers: [Filing, Routing, Workloads, mirrorsProvider] })
class RouterModule {}

export const service: ServiceDefinition = { name: 'router', module: RouterModule };
