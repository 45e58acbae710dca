import { client, RequestError } from '@agentclientprotocol/sdk/unstable';
import type { AcpRuntime, Plain } from '@cadre/contracts';
import { failureOf, type Job } from '@cadre/sandbox';
import { describeError, talk } from './connection.js';
import { profileFor } from './profiles.js';

const TIMEOUT_MS = 60_000;

/** Starts the agent and opens a session, with no prompt. Gives what the agent calls itself, or what went wrong. */
export async function handshake(
  settings: Plain<AcpRuntime>,
  job: Job,
): Promise<{ agent: string } | { problem: string }> {
  const profile = profileFor(settings, false);
  let name = '';
  const { process, error } = await talk(
    job,
    { settings, profile, client: client({ name: 'cadre' }), timeoutMs: TIMEOUT_MS },
    async ({ agent, greeting, cwd }) => {
      await agent.request('session/new', { cwd, mcpServers: [] });
      name = [greeting.agentInfo?.name ?? 'the agent', greeting.agentInfo?.version]
        .join(' ')
        .trim();
    },
  );
  if (name !== '') return { agent: job.redact(name) };
  const crash = error instanceof RequestError ? undefined : failureOf(process, 300);
  return { problem: job.redact(crash ?? describeError(error)) };
}
