import type { ServiceDefinition } from '@cadre/platform';
import { Module } from '@nestjs/common';
import { Admission } from './admission.js';
import { ApiServer } from './api-server.js';
import { Authenticator } from './authenticator.js';
import { Board } from './board.js';
import { Calls } from './calls.js';
import { ConsoleFiles } from './console-files.js';
import { IssueLists } from './issue-lists.js';
import { PUBLIC_SERVICES } from './public-services.js';
import { RunRelay } from './run-relay.js';
import { IdentityProvider } from './sign-in/identity-provider.js';
import { SignInRoutes } from './sign-in/sign-in-routes.js';
import { Tokens } from './tokens.js';

@Module({
  providers: [
    ApiServer,
    Admission,
    Authenticator,
    Board,
    Calls,
    IssueLists,
    IdentityProvider,
    SignInRoutes,
    Tokens,
    RunRelay,
    ConsoleFiles,
    ...PUBLIC_SERVICES.values(),
  ],
})
class GatewayModule {}

export const service: ServiceDefinition = { name: 'gateway', module: GatewayModule };
