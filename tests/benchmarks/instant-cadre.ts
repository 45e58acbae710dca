// The `cadre` command with an agent that answers at once and no git work. All else is the product.
/* eslint-disable @nx/enforce-module-boundaries -- all of @cadre/testing would add to the start-up that is timed */
import { mirrorsProvider, sandboxProvider } from '@cadre/platform';
import { MemorySandbox } from '../../libs/testing/src/memory-sandbox.js';
import { MemorySource } from '../../libs/testing/src/memory-source.js';

const REPORT = '⟦report⟧ {"outcome":"done","verdict":"approve","summary":"Done as asked."}\n';

const mirror = new MemorySource('instant').mirror(async (effect) => effect());
Object.assign(mirrorsProvider, { useFactory: () => ({ open: async () => mirror }) });

const sandbox = {
  open: (spec: Parameters<MemorySandbox['open']>[0]) =>
    new MemorySandbox(async () => {
      spec.onOutput(REPORT);
      return { ending: 'exited', exitCode: 0, output: REPORT };
    }).open(spec),
};
Object.assign(sandboxProvider, { useFactory: () => sandbox });

void import('../../clients/cli/src/main.js');
