import { readThrough } from '@cadre/audit';
import {
  issueAggregate,
  markReconciled,
  reconcileIssue,
  sourcesOf,
  workspaceAggregate,
  type Workspace,
} from '@cadre/domain';
import { EventLog, KeyedQueue, type Cause } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { Injectable } from '@nestjs/common';

/** After a restore, the repositories know of landings that the log does not. They are recorded before anything else lands. */
@Injectable()
export class RestoreReconciliation {
  private readonly byWorkspace = new KeyedQueue();

  constructor(
    private readonly log: EventLog,
    private readonly mirrors: Mirrors,
  ) {}

  /** Gives the workspace once it is level with its sources, which it usually is already. */
  ensure(name: string, cause: Cause): Promise<Workspace> {
    return this.byWorkspace.run(name, async () => {
      const workspace = await this.log.workspace(name);
      if (workspace.restored) await this.reconcile(workspace, cause);
      return workspace;
    });
  }

  private async reconcile(workspace: Workspace, cause: Cause): Promise<void> {
    const landings = new Map<string, Map<string, string>>();
    for (const source of sourcesOf(workspace)) {
      const mirror = await this.mirrors.open(source);
      landings.set(source.name, await mirror.landedIssues(await mirror.tip()));
    }
    const { store } = this.log;
    for await (const batch of readThrough(
      store,
      { workspace: workspace.workspace, kind: 'issue' },
      0,
      (await store.head()).position,
    )) {
      for (const { aggregateId: id, events } of batch.map(({ commit }) => commit)) {
        const filed = events[0]?.kind.case === 'issueFiled' ? events[0].kind.value : undefined;
        const commit = filed && landings.get(filed.draft?.source ?? '')?.get(id);
        if (commit || filed?.action)
          await this.log.change(
            issueAggregate,
            { workspace: workspace.workspace, id },
            cause,
            (issue) => reconcileIssue(issue, commit),
          );
      }
    }
    await this.log.change(workspaceAggregate, workspace, cause, markReconciled);
  }
}
