import { setTimeout as sleep } from 'node:timers/promises';
import { IssueService, nameOf, RunKind, RunOutcome, Status } from '@cadre/contracts';
import type { Commit, Config, Fact, Issue, Plain } from '@cadre/contracts';
import { factsOf } from '@cadre/event-log';
import { expect } from 'vitest';
import type { Replica } from './replica.js';
import { User } from './user.js';
import { World } from './world.js';

/** The simulated world with no faults but those that a test brings about. */
export class Scene {
  readonly world = new World(1);
  readonly user = new User(this.world);

  /** Runs the script in virtual time, as the user. */
  static async play(settings: Partial<Plain<Config>>, script: (scene: Scene) => Promise<void>) {
    const scene = new Scene();
    const { scheduler, guarantees } = scene.world;
    let over = false;
    let played: Promise<unknown> | undefined;
    scheduler.after(100, scene.user, () => {
      played = scene.user.configure(settings).then(() => script(scene));
      void Promise.allSettled([played]).then(() => (over = true));
    });
    await scheduler.runWhile(() => !over);
    await played;
    expect(guarantees.violations).toEqual([]);
  }

  /** An issue with no write paths, so that its lease covers the repository. */
  async file(title: string, key?: string) {
    const draft = { title, body: `${title}.txt`, source: 'api' };
    const reply = await this.user.call(IssueService.method.createIssue, { draft }, key);
    return (reply as { issue: Issue }).issue.id;
  }

  issue(id: string) {
    return this.world.guarantees.states.issues.get(id)!;
  }

  /** `execute done`, and so on. */
  runs(id: string) {
    return this.issue(id).runs.map(
      ({ kind, outcome }) => `${nameOf(RunKind, kind)} ${nameOf(RunOutcome, outcome)}`,
    );
  }

  /** Gives the milliseconds that it took. */
  async until(condition: () => unknown) {
    const began = Date.now();
    while (!condition()) {
      expect(Date.now() - began, String(condition)).toBeLessThan(300_000);
      await sleep(10);
    }
    return Date.now() - began;
  }

  done(id: string) {
    return this.until(() => this.issue(id).status === Status.DONE);
  }

  /** Resolves at the moment when the next fact of this kind is stored, before its writer hears so. */
  next(type: Fact['case']) {
    return new Promise<{ writer: Replica; commit: Commit }>((resolve) => {
      const { guarantees, scheduler } = this.world;
      const committed = guarantees.committed.bind(guarantees);
      guarantees.committed = (writer, commit) => {
        committed(writer, commit);
        if (factsOf(commit).some((fact) => fact.case === type))
          scheduler.after(0, this.user, () => resolve({ writer, commit }));
      };
    });
  }

  crashAll() {
    for (const replica of [...this.world.replicas]) this.world.crash(replica);
  }
}
