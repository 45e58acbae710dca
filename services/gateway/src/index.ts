import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { Admission } from './admission.js';
import { ApiServer } from './api-server.js';
import { Authenticator } from './authenticator.js';
import { Board } from './board.js';
import { PUBLIC_SERVICES } from './public-services.js';

@Module({
  providers: [ApiServer, Admission, Authenticator, Board, ...PUBLIC_SERVICES.values()],
})
class GatewayModule {}

export const service: ServiceDefinition = { name: 'gateway', module: GatewayModule };
