import { chatAggregate } from '../chat/chat.js';
import type { Message } from '../notify/notice.js';
import { planMessages } from '../chat/plan-messages.js';
import type { Draft, Issue } from '../issue/issue.js';
import type { Setback } from '../runs/run-result.js';
import { aDraft, aWorkspace, Story, type Settings } from '../scenario.test-support.js';
import {
  claimOrchestration,
  finishOrchestration,
  type Orchestrated,
  type Reply,
} from './orchestration.js';
import { planAggregate, type Plan } from './plan.js';
import { makeRequest, markRouted } from './planning.js';
import { asChild, conclude } from './progress.js';

export function replies(summary: string, ...issues: Partial<Draft>[]): Reply {
  return {
    kind: 'replied',
    summary,
    title: 'Greetings',
    issues: issues.map((fields) => aDraft(fields)),
  };
}

/** The plan `e-1`, which dana has just asked for. Its issues are `i-1-1`, `i-1-2` and so on. */
export function aRequest(settings: Settings = {}): PlanStory {
  const chat = new Story(chatAggregate, 'c-1').state;
  return new PlanStory(planAggregate, 'e-1', aWorkspace(settings)).when(() =>
    makeRequest(chat, 'dana', 'Greet people.'),
  );
}

export function anEpic(): PlanStory {
  return aRequest()
    .orchestrated(replies('Two parts.', {}, {}))
    .when((plan) => markRouted(plan, plan));
}

export class PlanStory extends Story<Plan> {
  /** All that the chat and the diary have been told. */
  get messages(): Message[] {
    return this.commits.flatMap((facts) => planMessages(this.state, facts));
  }

  running(): this {
    return this.when((plan) => claimOrchestration(plan, this.workspace, 'worker'));
  }

  orchestrated(ending: Orchestrated | Setback): this {
    const run = this.running().state.live?.id;
    if (!run) throw new Error('no run has started');
    return this.when((plan) => finishOrchestration(plan, this.workspace, { run, ending }));
  }

  sees(...issues: { state: Issue }[]): this {
    return this.when((plan) =>
      conclude(
        plan,
        issues.map(({ state }) => asChild(state)),
      ),
    );
  }
}
