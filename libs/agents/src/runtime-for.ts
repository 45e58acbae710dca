import type { Bus } from '@cadre/bus';
import type { Plain, Runtime } from '@cadre/contracts';
import { CommandAgent } from './command-agent.js';
import { ForgeAgent } from './forge/forge-agent.js';
import type { AgentRuntime } from './runtime-port.js';

export function runtimeFor({ kind }: Plain<Runtime>, bus: Bus): AgentRuntime | undefined {
  switch (kind.case) {
    case 'forge':
      return new ForgeAgent(bus, kind.value);
    case 'command':
      return new CommandAgent(kind.value);
    default:
      return undefined;
  }
}
