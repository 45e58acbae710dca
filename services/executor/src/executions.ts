import {
  BoardTools,
  issueFacts,
  type ExecuteTask,
  type Performed,
  type RunSession,
  type Trade,
} from '@cadre/agents';
import { BlobStore, isOutage } from '@cadre/bus';
import { RunKind } from '@cadre/contracts';
import {
  anchorOfIssue,
  awaitsExecution,
  claimExecution,
  finishExecution,
  issueAggregate,
  Refusal,
  requireSource,
  type Claim,
  type Execution,
  type Issue,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { setUp } from '@cadre/sandbox';
import { Injectable } from '@nestjs/common';
import { Attempt } from './attempt.js';
import { blockersElsewhere } from './background.js';
import { startingPoint } from './starting-point.js';

/** A member carries out an issue in a checkout of its own. */
@Injectable()
export class Executions implements Trade<Issue, Execution> {
  readonly aggregate = issueAggregate;
  readonly isDue = awaitsExecution;
  readonly claim = claimExecution;
  readonly finish = finishExecution;

  constructor(
    private readonly log: EventLog,
    private readonly mirrors: Mirrors,
    private readonly blobs: BlobStore,
    private readonly board: BoardTools,
  ) {}

  owns(run: Claim): boolean {
    return run.kind === RunKind.EXECUTE;
  }

  priority(issue: Issue): number {
    return issue.draft.priority;
  }

  chatOf(issue: Issue): string {
    return issue.chat;
  }

  async perform(issue: Issue, session: RunSession): Promise<Performed<Execution>> {
    const { workspace } = session;
    // Whose fault a refusal is depends on how far the run had come.
    let blame: 'source_broken' | 'refused' | 'failed' = 'source_broken';
    try {
      const source = requireSource(workspace, issue.draft.source);
      const home = {
        blobs: this.blobs,
        workspace: issue.workspace,
        source: source.name,
        mirror: await this.mirrors.open(source),
      };
      const start = await startingPoint(home, issue);
      const task: ExecuteTask = {
        kind: 'execute',
        ...issueFacts(issue, session.run.member),
        feedback: [...issue.feedback],
        background: [
          ...(await blockersElsewhere(this.log, this.blobs, issue, session)),
          ...start.background,
        ],
        check: issue.draft.check || source.check,
      };

      blame = 'refused';
      await using job = await session.openJob({
        source,
        mirror: home.mirror,
        commit: start.base,
        tree: start.tree,
      });
      const attempt = new Attempt({
        log: this.log,
        issue,
        source,
        home,
        session,
        job,
        base: start.base,
      });
      const setUpFailure = await setUp(job, source, workspace.config);
      if (setUpFailure) {
        const cause = start.tree
          ? await attempt.brokenOnBase('set-up')
          : `In ${source.name}, ${setUpFailure}`;
        if (cause) return { ending: { kind: 'source_broken', cause } };
        task.feedback.push(`With the earlier change, ${setUpFailure}`);
      }

      blame = 'failed';
      const tools = [
        ...this.board.reading(session, issue),
        this.board.filing(session, anchorOfIssue(issue, workspace), issue),
        attempt.checkTool,
      ];
      const said = await session.ask({
        task,
        job,
        tools,
        hasCheckout: true,
        workbench: attempt.workbench,
      });
      return 'cause' in said
        ? { ending: said }
        : { ending: await attempt.judge(said), comment: said.comment ?? undefined };
    } catch (error) {
      if (!(error instanceof Refusal) || isOutage(error)) throw error;
      return { ending: { kind: blame, cause: error.message } };
    }
  }
}
