import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toJsonString } from '@bufbuild/protobuf';
import { loadWorkspaceFolder } from '@cadre/config';
import { CommitSchema, Reason, RunOutcome, Status } from '@cadre/contracts';
import { follow, JetStreamStore } from '@cadre/event-log';
import { Dice } from '@cadre/testing';
import { LogAudit } from '../support/log-audit.js';
import { TestWorkspace } from '../support/workspace.js';
import { Deployment } from './deployment.js';
import { harmsTheBus, inflict, type Fault } from './faults.js';
import { finalFindings } from './final-findings.js';

export interface Trial {
  plans: number;
  issuesPerPlan: number;
  sources: number;
  /** Spread over the run by how many issues have begun, so that each strikes work under way. */
  faults: Fault[];
  progress?: (line: string) => void;
}

const OPEN_PLANS = 8;
/** With no commit for this long, what is still open is stuck. */
const STUCK_MS = 180_000;

/** Real processes work through plans while faults strike them. */
export class Ordeal {
  private readonly workspace = new TestWorkspace();
  private readonly deployment = new Deployment(this.workspace.root);
  private readonly audit = new LogAudit();
  private readonly ending = new AbortController();
  private readonly struck: Record<string, number> = {};
  private commits = 0;
  private lastCommitAt = Date.now();

  constructor(private readonly trial: Trial) {}

  /** The folder, with the services' log and every commit in it, is kept when anything is found. */
  async run() {
    const { workspace, deployment, audit, trial } = this;
    try {
      await deployment.start();
      const remotes = await this.configure();
      const began = (this.lastCommitAt = Date.now());
      void this.watch();
      const [chats] = await Promise.all([this.ask(), this.strike()]);
      await this.until(() => this.done() >= this.wanted() && audit.unsettled().length === 0);
      const seconds = Math.round((Date.now() - began) / 1_000);

      const findings = [
        ...audit.violations,
        ...audit.unsettled(),
        ...deployment.services.flatMap(({ crashes }) => crashes),
        ...(await finalFindings(deployment, audit.states, remotes, chats, trial.issuesPerPlan)),
      ];
      const runs = [...audit.states.issues.values()].flatMap((issue) => issue.runs);
      const interrupted = runs.filter(({ outcome }) => outcome === RunOutcome.INTERRUPTED).length;
      await this.stop();
      if (findings.length === 0) workspace.remove();
      else findings.push(`see ${workspace.root}`);
      const { commits, struck } = this;
      return { findings, done: this.done(), commits, interrupted, struck, seconds };
    } finally {
      await this.stop();
    }
  }

  async stop() {
    this.ending.abort();
    await this.deployment.stop();
  }

  private wanted() {
    return this.trial.plans * this.trial.issuesPerPlan;
  }

  private done() {
    const issues = [...this.audit.states.issues.values()];
    return issues.filter(({ status }) => status === Status.DONE).length;
  }

  private async until(condition: () => boolean) {
    const { signal } = this.ending;
    while (!condition() && Date.now() - this.lastCommitAt < STUCK_MS)
      await sleep(100, 0, { signal });
  }

  /** The first source needs a person's approval. */
  private async configure() {
    const { workspace, deployment, trial } = this;
    const remotes = Array.from({ length: trial.sources }, (_, index) =>
      workspace.repository(`seed${index}`).clone(join(workspace.root, `s${index}.git`), '--bare'),
    );
    const sources = remotes.map(({ path }, index) => [
      `s${index}`,
      { repo: `file://${path}`, check: 'true', ...(index === 0 && { approvers: ['owner'] }) },
    ]);
    const fixtures = join(process.cwd(), 'tests/faults/fixtures');
    const script = { type: 'command', command: ['sh', `${fixtures}/agent.sh`], mounts: [fixtures] };
    workspace.configure({ sources: Object.fromEntries(sources), runtimes: { script } });
    const { config } = await loadWorkspaceFolder(workspace.dir);
    await deployment.call(({ workspaces }) => workspaces.applyConfig({ config }));
    return remotes;
  }

  private async ask() {
    const { plans, issuesPerPlan, sources } = this.trial;
    const chats: string[] = [];
    for (let index = 0; index < plans; index++) {
      await this.until(() => index * issuesPerPlan - this.done() < OPEN_PLANS * issuesPerPlan);
      const text = `plan${index} ${issuesPerPlan} s${index % sources}`;
      const { chat } = await this.deployment.call((api) =>
        api.chats.ask({ text, idempotencyKey: text }),
      );
      chats.push(chat);
    }
    return chats;
  }

  /** Follows the log, checks each commit, and approves what waits for that. */
  private async watch() {
    const { audit, deployment } = this;
    const { signal } = this.ending;
    const store = new JetStreamStore(deployment.bus);
    while (!signal.aborted) {
      try {
        for await (const batch of follow(store, {}, this.commits, signal)) {
          for (const { commit, position } of batch) {
            if (position !== ++this.commits) audit.broken(`the log has a gap before ${position}`);
            deployment.note(toJsonString(CommitSchema, commit));
            audit.observe(commit);
            this.approve(commit.aggregateId);
          }
          this.lastCommitAt = Date.now();
          await sleep(200);
        }
      } catch {
        await sleep(500);
      }
    }
  }

  private approve(id: string) {
    const { waiting, change } = this.audit.states.issues.get(id) ?? {};
    if (waiting?.reason !== Reason.APPROVAL || !waiting.needsPerson) return;
    this.deployment
      .call((api) => api.issues.approveIssue({ id, digest: change?.digest, idempotencyKey: id }))
      .catch((error) => this.audit.broken(`${id} could not be approved: ${error}`));
  }

  /** Faults overlap, except that the bus suffers one at a time. */
  private async strike() {
    const { trial, deployment, struck, audit } = this;
    const dice = new Dice(1);
    const begun = () => [...audit.states.issues.values()].filter(({ runCount }) => runCount).length;
    const underWay: Promise<unknown>[] = [];
    for (const [index, fault] of trial.faults.entries()) {
      await this.until(() => begun() > (0.9 * this.wanted() * index) / trial.faults.length);
      const line = `${new Date().toISOString()} ${this.done()} done; ${Object.values(fault).join(' ')}`;
      deployment.note(line);
      trial.progress?.(line);
      const counts = this.done() < begun();
      const over = inflict(fault, deployment, dice).then((hit) => {
        if (hit && counts) struck[fault.kind] = (struck[fault.kind] ?? 0) + 1;
      });
      underWay.push(over);
      await (harmsTheBus(fault) ? over : sleep(300));
    }
    await Promise.all(underWay);
  }
}
