import { BoardTools, tool, type CadreTool, type RunSession } from '@cadre/agents';
import { nameOf, Priority, Status, valueOf } from '@cadre/contracts';
import {
  asMember,
  cancel,
  hold,
  issueAggregate,
  prioritise,
  Refusal,
  start,
  type Decide,
  type Issue,
  type Plan,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { mapSources } from './source-maps.js';

const issue = z.string().describe('The id of an issue from this chat');

/** What is left to the orchestrator under the guard: the source maps, and choosing what lands. */
@Injectable()
export class SteeringTools {
  constructor(
    private readonly log: EventLog,
    private readonly mirrors: Mirrors,
    private readonly board: BoardTools,
  ) {}

  of(plan: Plan, session: RunSession): CadreTool[] {
    const { workspace, run } = session;
    const steer = async (id: string, rule: Decide<Issue>): Promise<string> => {
      const target = await this.board.load(session, id);
      if (target.chat !== plan.chat)
        throw new Refusal('forbidden', `${id} was not asked for in this chat`);
      const { status } = await this.log.change(
        issueAggregate,
        target,
        { cause: run.id, actor: asMember(run.member) },
        rule,
      );
      return `${id} is ${nameOf(Status, status)}.`;
    };
    return [
      tool(
        'source_maps',
        "Each source's role, owners, tree and the files that best match a text.",
        z.object({ about: z.string() }),
        async ({ about }) => JSON.stringify(await mapSources(this.mirrors, workspace, about)),
      ),
      tool(
        'order_issue',
        'Sets the priority of an issue.',
        z.object({ issue, priority: z.enum(['low', 'normal', 'high']) }),
        (asked) =>
          steer(asked.issue, (current) =>
            prioritise(current, valueOf(Priority, asked.priority) ?? Priority.NORMAL),
          ),
      ),
      tool(
        'hold_issue',
        'Puts an issue that has yet to run in the backlog.',
        z.object({ issue }),
        (asked) => steer(asked.issue, hold),
      ),
      tool('start_issue', 'Takes an issue out of the backlog.', z.object({ issue }), (asked) =>
        steer(asked.issue, (current) => {
          if (workspace.config.planApproval)
            throw new Refusal('forbidden', 'with plan_approval on, only a person starts an issue');
          return start(current);
        }),
      ),
      tool(
        'cancel_issue',
        'Cancels an issue, so that it does not land.',
        z.object({ issue, reason: z.string() }),
        (asked) =>
          steer(asked.issue, (current) => cancel(current, asMember(run.member), asked.reason)),
      ),
    ];
  }
}
