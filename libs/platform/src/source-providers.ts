import { join } from 'node:path';
import { Bus } from '@cadre/bus';
import { Mirrors } from '@cadre/git';
import { chooseSandbox, sandboxVariables } from '@cadre/sandbox';
import type { Provider } from '@nestjs/common';
import { ownServers } from './own-servers.js';
import { readVariables, Settings } from './settings.js';

/** For a service that reads sources. */
export const mirrorsProvider: Provider = {
  provide: Mirrors,
  inject: [Settings],
  useFactory: ({ dataDir }: Settings) => new Mirrors(join(dataDir, 'mirrors')),
};

/** The token under which a `Sandbox` is injected. */
export const SANDBOX = Symbol('Sandbox');

/** For a service that runs untrusted code. */
export const sandboxProvider: Provider = {
  provide: SANDBOX,
  inject: [Settings, Bus],
  useFactory: (settings: Settings, bus: Bus) =>
    chooseSandbox(
      readVariables(sandboxVariables, settings.variables),
      {
        dir: join(settings.dataDir, 'sandbox'),
        hidden: [settings.dataDir, ...settings.hidden],
        closed: ownServers(settings),
      },
      bus.connection,
    ),
};
