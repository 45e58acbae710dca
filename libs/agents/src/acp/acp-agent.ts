import { RequestError } from '@agentclientprotocol/sdk/unstable';
import type { AcpRuntime, Plain } from '@cadre/contracts';
import { clip } from '@cadre/domain';
import { failureOf, type StepResult } from '@cadre/sandbox';
import { failed, reportOf, type Ending } from '../ending.js';
import { toolAccess } from '../mcp/tool-access.js';
import { outageOf, resetIn } from '../outage.js';
import type { AgentRuntime, RunContext, RuntimeResult } from '../runtime-port.js';
import { AcpSession, type SavedSession } from './acp-session.js';
import { describeError, talk } from './connection.js';
import { profileFor, type Profile } from './profiles.js';

/** The protocol's own code for a missing login, and the HTTP statuses that agents pass on. */
const OUTAGE_CODES = new Set([-32_000, 401, 402, 429]);

interface Attempt {
  readonly session: AcpSession;
  readonly ending: Ending;
  readonly resumable: boolean;
}

/** The `acp` runtime: an agent that speaks the Agent Client Protocol, inside the sandbox. */
export class AcpAgent implements AgentRuntime {
  constructor(private readonly settings: Plain<AcpRuntime>) {}

  async run(context: RunContext): Promise<RuntimeResult> {
    const { job, guard, member, conversation, say } = context;
    const deadline = Date.now() + context.timeoutMs;
    const profile = profileFor(this.settings, guard.refusing);
    // A guarded run must not inherit a session that had tools.
    const key = JSON.stringify([member.id, conversation, this.settings.command, guard.refusing]);
    const note = await job.recall(key);
    const saved = note === undefined ? undefined : (JSON.parse(note) as SavedSession);

    let attempt = await this.attempt(context, profile, deadline, saved);
    if (
      saved &&
      'failure' in attempt.ending &&
      !attempt.session.hasWorked &&
      Date.now() < deadline
    ) {
      say('[the saved session could not be resumed, so the agent starts afresh]\n');
      attempt = await this.attempt(context, profile, deadline);
    }
    const { session, ending, resumable } = attempt;
    if (resumable && 'report' in ending) {
      const kept: SavedSession = { id: session.id, costUsd: session.usage.sessionUsd };
      await job.remember(key, JSON.stringify(kept), profile.sessions);
    }
    return {
      ending,
      model: session.model && clip(job.redact(session.model), 200),
      ...session.usage.spent,
    };
  }

  private async attempt(
    context: RunContext,
    profile: Profile,
    deadline: number,
    saved?: SavedSession,
  ): Promise<Attempt> {
    const { job, idleTimeoutMs } = context;
    const session = new AcpSession(context, profile, saved);
    let resumable = false;
    try {
      const { process, error } = await talk(
        job,
        {
          ...toolAccess({ ...context, tools: session.tools }),
          settings: this.settings,
          profile,
          client: session.client,
          timeoutMs: deadline - Date.now(),
          idleTimeoutMs,
        },
        (connection) => {
          const { loadSession, sessionCapabilities } = connection.greeting.agentCapabilities ?? {};
          resumable = Boolean(sessionCapabilities?.resume ?? loadSession);
          return session.work(connection);
        },
      );
      return { session, resumable, ending: endingOf(session, process, error, context) };
    } finally {
      session.narrator.end();
    }
  }
}

function endingOf(
  session: AcpSession,
  process: StepResult,
  error: unknown,
  context: RunContext,
): Ending {
  const { words } = session.narrator;
  const answered = error instanceof RequestError;
  // No turn's end and no answer: the process failed, and what it reported before does not count.
  if (session.stopReason === undefined && !answered) {
    const how =
      failureOf(process, 2_000) ?? `ended in mid-turn\n${process.output.slice(-2_000)}`.trim();
    const cause = process.ending === 'exited' ? ` (${describeError(error)})` : '';
    return failed(`the agent${cause} ${how}`, `${process.output}\n${words}`, context);
  }
  const ending = reportOf(words, context);
  if ('report' in ending) return ending;

  const said = context.job.redact(answered ? describeError(error) : words);
  if (session.resetsAt)
    return { outage: outageOf(said.slice(-300) || 'the rate limit was reached', session.resetsAt) };
  if (answered && OUTAGE_CODES.has(error.code))
    return { outage: outageOf(said, resetIn(said) ?? resetIn(process.output.slice(-10_000))) };
  const stopped =
    session.stopReason === 'end_turn'
      ? ending.failure
      : `the agent stopped with ${session.stopReason ?? ''}`;
  return failed(
    answered ? `the agent failed: ${clip(said, 2_000)}` : stopped,
    said.trim() || process.output,
    context,
  );
}
