import { setTimeout as sleep } from 'node:timers/promises';
import { create, type DescMethodUnary } from '@bufbuild/protobuf';
import { isOutage } from '@cadre/bus';
import { loadWorkspaceFolder } from '@cadre/config';
import {
  AccessRole,
  ChatService,
  IssueService,
  PlanStage,
  Reason,
  WorkspaceService,
  type Config,
  type Plain,
} from '@cadre/contracts';
import {
  isFinished,
  messageOf,
  Refusal,
  workspaceAggregate,
  workspaceRef,
  type Issue,
} from '@cadre/domain';
import { callOf } from '@cadre/platform';
import { newIssue } from './programs.js';
import type { World } from './world.js';

const issues = IssueService.method;
const { setPaused } = WorkspaceService.method;
const { name: WORKSPACE, config: usual } = await loadWorkspaceFolder('tests/simulation/fixtures');

/** A person who asks for work through the gateway, meddles with it, and does what it waits for. */
export class User {
  readonly dead = false;
  readonly frozenUntil = 0;
  unanswered = 0;
  private readonly helped = new Set<string>();

  constructor(private readonly world: World) {}

  async act() {
    const { world } = this;
    const { dice } = world;
    const { states } = world.guarantees;
    void this.call(ChatService.method.ask, { text: dice.hex(8) });
    this.file();
    for (;;) {
      await sleep(dice.between(200, 1_500));
      for (const issue of states.issues.values()) this.help(issue);
      for (const { id, stage, version } of states.plans.values()) {
        if (stage === PlanStage.AWAITING_APPROVAL && this.isNew(id, version))
          void this.call(ChatService.method.acceptPlan, { id });
      }
      if (this.isPaused() && dice.chance(0.3)) void this.call(setPaused, { paused: false });
      const issue = dice.pick([...states.issues.values()]);
      if (world.hazard > 0 && issue && dice.chance(0.2)) this.meddle(issue);
    }
  }

  /** Records the workspace's config as an `apply` would leave it. */
  configure(settings: Partial<Plain<Config>>) {
    const config = { ...usual, ...settings };
    const findings = config.sources.map(({ name, repo, role }) => ({
      name,
      role,
      identity: repo,
      branch: 'main',
      evidence: [],
    }));
    return this.world.ask(this, 'gateway', ({ log }) =>
      log.ensure(workspaceAggregate, workspaceRef(WORKSPACE), { cause: 'simulation' }, () => [
        { case: 'workspaceConfigured', value: { config, findings } },
      ]),
    );
  }

  private file(blockedBy: string[] = []) {
    const { write_paths: writePaths, ...draft } = newIssue(this.world.dice);
    void this.call(issues.createIssue, { draft: { ...draft, writePaths, blockedBy } });
  }

  private isPaused() {
    const last = this.world.log.stream({ ...workspaceRef(WORKSPACE), kind: 'workspace' }).at(-1);
    const fact = last?.commit.events[0]?.kind;
    return fact?.case === 'workspacePaused' && fact.value.paused;
  }

  private isNew(id: string, version: number) {
    return this.helped.size < this.helped.add(`${id} ${version}`).size;
  }

  private help({ id, version, waiting, change, blockers, reverts }: Issue) {
    if (!waiting?.needsPerson || !this.isNew(id, version)) return;
    const { dice } = this.world;
    const decision = { id, digest: change?.digest, reason: 'No.' };
    // A revert that no longer fits has nobody to mend it.
    if (reverts && dice.chance(0.3)) return void this.call(issues.cancelIssue, { id });
    switch (waiting.reason) {
      case Reason.APPROVAL:
        return void this.call(issues.approveIssue, decision);
      case Reason.HUMAN_REVIEW:
        return void this.call(dice.pick([issues.approveIssue, issues.rejectIssue]), decision);
      case Reason.REJECTED:
        return void this.call(
          dice.pick([issues.approveIssue, issues.retryIssue, issues.cancelIssue]),
          decision,
        );
      case Reason.BACKLOG:
        return void this.call(issues.startIssue, { id });
      case Reason.QUESTION:
        return void this.call(issues.commentOnIssue, { id, text: 'Go on.' });
      case Reason.BLOCKER_FAILED:
        for (const blocker of blockers) {
          const state = this.world.guarantees.states.issues.get(blocker);
          if (state && isFinished(state)) void this.call(issues.dropBlocker, { id, blocker });
          else this.helped.delete(`${id} ${version}`);
        }
        return;
      default:
        return void this.call(issues.retryIssue, { id });
    }
  }

  private meddle({ id, plan, change }: Issue) {
    const { dice, sources } = this.world;
    dice.pick([
      () => this.file([id]),
      () => this.call(issues.cancelIssue, { id }),
      () => this.call(issues.cancelIssue, { id: plan || id }),
      () => this.call(issues.retryIssue, { id }),
      () => this.call(issues.rejectIssue, { id, digest: change?.digest, reason: 'No.' }),
      () => this.call(issues.commentOnIssue, { id, text: dice.pick(['@reviewer', '@frontend']) }),
      () => this.call(issues.undoIssue, { id }),
      () => this.call(setPaused, { paused: true }),
      () => this.world.commitOnTheSide(sources.api),
    ])();
  }

  /** Repeats a command, with one key, until it is carried out or refused. */
  async call(method: DescMethodUnary, fields: object, idempotencyKey = this.world.dice.hex(8)) {
    const { world } = this;
    const request = create(method.input, { workspace: WORKSPACE, ...fields });
    const origin = {
      user: 'owner',
      role: AccessRole.ADMIN,
      groups: [],
      method: method.name,
      idempotencyKey,
    };
    const send = (): Promise<unknown> =>
      world
        .ask(this, 'gateway', ({ wiring }) =>
          wiring.method(method.localName)(request, { ...callOf(origin), origin }),
        )
        .catch((error) => {
          if (isOutage(error)) return send();
          world.trace?.(`${method.name} is refused: ${messageOf(error)}`);
          return error instanceof Refusal || world.guarantees.broken(messageOf(error));
        });
    this.unanswered++;
    return send().finally(() => this.unanswered--);
  }
}
