import { setTimeout as sleep } from 'node:timers/promises';
import { IssueService, Status } from '@cadre/contracts';
import { repositoryAggregate, syncLeases } from '@cadre/domain';
import { repositoryRef } from '@cadre/event-log';
import { describe, expect, test } from 'vitest';
import { Scene } from './scene.js';

const BEAT_MS = 2_000;
const HEARTBEAT_LASTS_MS = 12_000;

test('an assignment that is delivered twice, to two replicas, gives one run', () =>
  Scene.play({}, async (scene) => {
    const { replicas, scheduler } = scene.world;
    const assigned = scene.next('leaseTaken');
    const filed = scene.file('one');
    const { commit } = await assigned;
    const executors = [...replicas].filter(({ service }) => service === 'executor');
    const prompt = { workspace: commit.workspace, id: commit.aggregateId, cause: commit.id };
    for (const each of executors) scheduler.after(0, each, () => each.prompt('issue', prompt));

    await scene.done(await filed);
    expect(executors).toHaveLength(2);
    expect(scene.runs(prompt.id)).toEqual(['execute done', 'review done']);
  }));

test('a create that is repeated with its key an hour later, on new replicas, gives the same issue', () =>
  Scene.play({}, async (scene) => {
    const first = await scene.file('one', 'key');
    await sleep(60 * 60_000);
    scene.crashAll();

    expect(await scene.file('one', 'key')).toBe(first);
    expect(scene.world.guarantees.states.issues.size).toBe(1);
  }));

describe('the lease is free with no manual step', () => {
  async function holderAndWaiter(scene: Scene) {
    const claimed = scene.next('runClaimed');
    const holder = await scene.file('endless');
    const { writer } = await claimed;
    const waiter = await scene.file('waiter');
    await sleep(5_000);
    expect(scene.issue(waiter).lease.stage).toBe('wanted');
    const freed = () => scene.until(() => scene.issue(waiter).lease.stage === 'held');
    return { holder, writer, freed };
  }

  test('within one beat of a cancel, even of a run whose worker is dead', () =>
    Scene.play({}, async (scene) => {
      const { holder, writer, freed } = await holderAndWaiter(scene);
      scene.world.crash(writer);
      void scene.user.call(IssueService.method.cancelIssue, { id: holder });
      expect(await freed()).toBeLessThan(BEAT_MS);
    }));

  test('when it was granted to an issue that had been cancelled meanwhile', () =>
    Scene.play({}, async (scene) => {
      const id = await scene.file('endless');
      const wanting = scene.issue(id);
      await scene.user.call(IssueService.method.cancelIssue, { id });
      await sleep(5_000);
      // A router that thaws asks from its old look, and dies before it hears the answer.
      await scene.world.ask(scene.user, 'router', async ({ log }) => {
        const workspace = await log.workspace(wanting.workspace);
        const issue = { ...wanting, lease: { ticket: 1, stage: 'wanted' as const } };
        const ref = repositoryRef(issue.repository);
        await log.ensure(repositoryAggregate, ref, { cause: 'test' }, (repository) =>
          syncLeases(repository, [{ issue, workspace }]),
        );
      });

      const next = await scene.file('next');
      await scene.done(next);
      expect(scene.runs(next)).toEqual(['execute done', 'review done']);
    }));

  test('within one beat of the time limit of its last attempt', () =>
    Scene.play({ maxAttempts: 1, runTimeoutMs: 60_000 }, async (scene) => {
      const { holder, freed } = await holderAndWaiter(scene);
      expect(await freed()).toBeLessThan(55_000 + BEAT_MS);
      expect(scene.issue(holder).status).toBe(Status.BLOCKED);
    }));

  test("for the issue's next run, at the first sweep after a killed worker's heartbeat expires", () =>
    Scene.play({ maxAttempts: 1 }, async (scene) => {
      const { holder, writer } = await holderAndWaiter(scene);
      scene.world.crash(writer);
      const took = await scene.until(() => scene.runs(holder).length === 2);
      expect(took).toBeLessThan(HEARTBEAT_LASTS_MS + BEAT_MS);
      expect(scene.runs(holder)[0]).toBe('execute interrupted');
    }));
});

test('after a crash just as an issue enters review, the review starts once', () =>
  Scene.play({}, async (scene) => {
    const entered = scene.next('reviewRequested');
    const id = await scene.file('one');
    await entered;
    scene.crashAll();

    await scene.done(id);
    expect(scene.runs(id)).toEqual(['execute done', 'review done']);
  }));

describe('a worker that is cut off as it finishes', () => {
  test('has its result recorded once when only the acknowledgement is lost', () =>
    Scene.play({}, async (scene) => {
      const { world } = scene;
      const append = world.append.bind(world);
      world.append = (writer, commit, expected) => {
        if (commit.events.some(({ kind }) => kind.case === 'changeCaptured'))
          writer.cutUntil = Date.now() + 1_000;
        return append(writer, commit, expected);
      };
      const id = await scene.file('one');

      await sleep(60_000);
      expect(scene.runs(id)).toEqual(['execute done', 'review done']);
    }));

  test('has its result refused when the run was taken over meanwhile', () =>
    Scene.play({}, async (scene) => {
      const { world } = scene;
      const claimed = scene.next('runClaimed');
      const id = await scene.file('one');
      const { writer } = await claimed;
      // The change is stored just before the result is.
      await scene.until(() => world.blobs.size > 0);
      writer.frozenUntil = Date.now() + 60_000;
      await scene.done(id);
      const { version } = scene.issue(id);

      await sleep(120_000);
      expect(scene.runs(id)).toEqual(['execute interrupted', 'execute done', 'review done']);
      expect(scene.issue(id).version).toBe(version);
    }));
});

test('a busy worker that is shut down hands its run to another replica, and no attempt is used up', () =>
  Scene.play({ maxAttempts: 1 }, async (scene) => {
    const claimed = scene.next('runClaimed');
    const id = await scene.file('endless');
    const { writer } = await claimed;
    await sleep(5_000);
    scene.world.shutDown(writer);

    expect(await scene.until(() => scene.runs(id).length === 2)).toBeLessThan(HEARTBEAT_LASTS_MS);
    expect(scene.issue(id)).toMatchObject({ status: Status.IN_PROGRESS, attempts: 1 });
  }));

test('an integrator that thaws after its turn was taken pushes nothing', () =>
  Scene.play({}, async (scene) => {
    const { api } = scene.world.sources;
    const intended = scene.next('landingIntended');
    const id = await scene.file('one');
    (await intended).writer.frozenUntil = Date.now() + 60_000;
    const publish = api.publish.bind(api);
    api.publish = () => ({ kind: 'refused', reason: 'No.' });
    await scene.until(() => scene.issue(id).status === Status.BLOCKED);
    await scene.user.call(IssueService.method.cancelIssue, { id });
    api.publish = publish;

    await sleep(120_000);
    expect(api.history()).toHaveLength(1);
  }));

test('a source is not blamed when the store of changes is away for a minute', () =>
  Scene.play({}, async (scene) => {
    const { world } = scene;
    const approved = scene.next('gateOpened');
    const id = await scene.file('one');
    await approved;
    world.blobsAwayUntil = Date.now() + 60_000;

    await scene.done(id);
  }));

test('what a delegate filed is cancelled with the issue that it was for', () =>
  Scene.play({}, async (scene) => {
    const id = await scene.file('delegated');
    await scene.until(() => scene.issue(id).adopted.length > 0);
    await scene.user.call(IssueService.method.cancelIssue, { id });

    const errand = scene.issue(id).adopted[0]!.issue;
    await scene.until(() => scene.issue(errand).status === Status.CANCELLED);
  }));
