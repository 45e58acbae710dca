import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type AgentCapabilities,
  type ClientApp,
  type ClientContext,
  type InitializeResponse,
  type McpServer,
} from '@agentclientprotocol/sdk/unstable';
import type { AcpRuntime, Plain } from '@cadre/contracts';
import { messageOf } from '@cadre/domain';
import type { Channel, Job, Step, StepResult } from '@cadre/sandbox';
import { SERVER_NAME } from '../mcp/tool-access.js';
import type { Profile } from './profiles.js';

export interface Connection extends Pick<Channel, 'cwd'> {
  readonly agent: ClientContext;
  readonly greeting: InitializeResponse;
  readonly mcpServers: McpServer[];
}

export interface Talk extends Pick<
  Step,
  'timeoutMs' | 'idleTimeoutMs' | 'service' | 'variables' | 'files'
> {
  readonly settings: Plain<AcpRuntime>;
  readonly profile: Profile;
  readonly client: ClientApp;
}

/** How long an agent gets to save its session once its input has ended. */
const EXIT_MS = 2_000;

/** Starts the agent in the job, greets it and does the work. What the work throws comes back as `error`. */
export async function talk(
  job: Job,
  { settings, profile, client, ...step }: Talk,
  work: (connection: Connection) => Promise<void>,
): Promise<{ process: StepResult; error: unknown }> {
  for (const [path, content] of Object.entries(profile.files ?? {}))
    await job.writeHomeFile(path, content);
  const { command, env: secrets, network, mounts } = settings;
  const variables = { ...profile.variables, ...settings.variables, ...step.variables };
  let error: unknown;

  const converse = async (channel: Channel): Promise<void> => {
    const { stdin, stdout, cwd } = channel;
    const ended = once(stdout, 'close').catch(() => undefined);
    const stream = ndJsonStream(
      Writable.toWeb(stdin),
      Readable.toWeb(stdout) as ReadableStream<Uint8Array>,
    );
    try {
      await client
        .connectWith(stream, async (agent) => {
          // The agent uses its own file and terminal tools, inside the sandbox.
          const greeting = await agent.request('initialize', {
            protocolVersion: PROTOCOL_VERSION,
            clientCapabilities: {},
          });
          if (greeting.protocolVersion !== PROTOCOL_VERSION)
            throw new Error(
              `it speaks version ${greeting.protocolVersion} of the protocol, not ${PROTOCOL_VERSION}`,
            );
          await work({
            agent,
            greeting,
            cwd,
            mcpServers: serversFor(greeting.agentCapabilities, channel),
          });
          stdin.end();
          await Promise.race([ended, sleep(EXIT_MS, undefined, { ref: false })]);
        })
        .catch((cause: unknown) => {
          if (!stdin.writableEnded) throw cause;
        });
    } catch (cause) {
      error = cause;
    }
  };
  const process = await job.run({
    ...step,
    command,
    secrets,
    network,
    mounts,
    variables,
    converse,
  });
  return { process, error };
}

/** An agent's error often has its cause only in `data`. */
export function describeError(error: unknown): string {
  const data = error instanceof RequestError && error.data ? ` ${JSON.stringify(error.data)}` : '';
  return messageOf(error) + data;
}

function serversFor(
  capabilities: AgentCapabilities | undefined,
  { env, node }: Channel,
): McpServer[] {
  const { CADRE_MCP_URL: url, CADRE_MCP_TOKEN: token = '', CADRE_MCP_STDIO: bridge = '' } = env;
  if (url === undefined) return [];
  if (capabilities?.mcpCapabilities?.http) {
    return [
      {
        type: 'http',
        name: SERVER_NAME,
        url,
        headers: [{ name: 'Authorization', value: `Bearer ${token}` }],
      },
    ];
  }
  const variables = [
    { name: 'CADRE_MCP_URL', value: url },
    { name: 'CADRE_MCP_TOKEN', value: token },
  ];
  return [{ name: SERVER_NAME, command: node, args: [bridge], env: variables }];
}
