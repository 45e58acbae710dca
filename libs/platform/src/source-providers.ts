import { join } from 'node:path';
import { Mirrors } from '@cadre/git';
import { LocalSandbox } from '@cadre/sandbox';
import type { Provider } from '@nestjs/common';
import { ownServers } from './own-servers.js';
import { Settings } from './settings.js';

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
  inject: [Settings],
  useFactory: (settings: Settings) =>
    new LocalSandbox({
      dir: join(settings.dataDir, 'sandbox'),
      hidden: [settings.dataDir, ...settings.hidden],
      closed: ownServers(settings),
    }),
};
