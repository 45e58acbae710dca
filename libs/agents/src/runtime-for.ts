import type { Bus } from '@cadre/bus';
import type { Plain, Runtime } from '@cadre/contracts';
import { CommandAgent } from './command-agent.js';
import { ForgeAgent } from './forge/forge-agent.js';
import type { AgentRuntime } from './runtime-port.js';

/** The SDKs behind `acp` and `api` are large, so a worker loads one at its first such run. */
export function runtimeFor({ kind }: Plain<Runtime>, bus: Bus): AgentRuntime | undefined {
  switch (kind.case) {
    case 'forge':
      return new ForgeAgent(bus, kind.value);
    case 'command':
      return new CommandAgent(kind.value);
    case 'acp':
      return {
        run: async (context) =>
          new (await import('./acp/acp-agent.js')).AcpAgent(kind.value).run(context),
      };
    case 'api':
      return {
        run: async (context) =>
          new (await import('./api/api-agent.js')).ApiAgent(kind.value).run(context),
      };
    case undefined:
      return undefined;
  }
}
