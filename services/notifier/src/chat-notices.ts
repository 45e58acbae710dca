import { ReactsTo, type Prompt } from '@cadre/bus';
import type { Fact } from '@cadre/contracts';
import {
  issueAggregate,
  issueMessages,
  messageAggregate,
  planAggregate,
  planMessages,
  postMessage,
  sessionAggregate,
  sessionMessages,
  workspaceAggregate,
  workspaceMessages,
  type Aggregate,
  type Message,
  type Stamp,
} from '@cadre/domain';
import { EventLog, factsOf, KeyedQueue, timeOf } from '@cadre/event-log';
import { Controller } from '@nestjs/common';

/** Turns what happened into messages. Each has an id that follows from its commit, so it is posted once. */
@Controller()
export class ChatNotices {
  /** A plan's messages are posted in the order of the log, so that its report comes last. */
  private readonly byPlan = new KeyedQueue();

  constructor(private readonly log: EventLog) {}

  @ReactsTo('issue')
  onIssue(prompt: Prompt): Promise<void> {
    return this.post(issueAggregate, issueMessages, prompt);
  }

  @ReactsTo('plan')
  onPlan(prompt: Prompt): Promise<void> {
    return this.post(planAggregate, planMessages, prompt);
  }

  @ReactsTo('session')
  onSession(prompt: Prompt): Promise<void> {
    return this.post(sessionAggregate, sessionMessages, prompt);
  }

  @ReactsTo('workspace')
  onWorkspace(prompt: Prompt): Promise<void> {
    return this.post(workspaceAggregate, workspaceMessages, prompt);
  }

  private async post<State extends Stamp>(
    aggregate: Aggregate<State>,
    messagesOf: (state: State, facts: Fact[]) => Message[],
    prompt: Prompt,
  ): Promise<void> {
    const { workspace, delivered } = prompt;
    if (!delivered) return;
    const { commit } = delivered;
    await this.byPlan.run(`${workspace}.${commit.correlation}`, async () => {
      const [state, { config }] = await Promise.all([
        this.log.asOf(aggregate, prompt),
        this.log.workspace(workspace),
      ]);
      const messages = messagesOf(state, factsOf(commit));
      for (const [index, message] of messages.entries()) {
        const ref = { workspace, id: `${prompt.id}-v${commit.version}-${index}` };
        // Unlike a version, a commit's id is never used again, even after a restore.
        const occasion = { id: `${commit.id}-${index}`, timeMs: timeOf(commit) };
        const facts = postMessage(message, occasion, config);
        if (facts.length === 0) continue;
        await this.log.ensure(messageAggregate, ref, prompt, ({ version }) =>
          version === 0 ? facts : [],
        );
      }
    });
  }
}
