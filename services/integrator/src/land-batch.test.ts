import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Reason, Status } from '@cadre/contracts';
import { applyCommit, issueAggregate, type Issue } from '@cadre/domain';
import { Mirrors, type ImportedChange } from '@cadre/git';
import { TestRepository } from '@cadre/testing';
import { expect, onTestFinished, test } from 'vitest';
import { landBatch, type LandingRecord } from './land-batch.js';
import type { LandingSite } from './landing-site.js';

/** A real repository, and a waiting issue for each name, whose change adds a file of that name. */
async function queueOf(names: string[], passes: (files: string[]) => boolean = () => true) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-batch-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const repo = TestRepository.create(join(root, 'app'));
  const author = repo.clone(join(root, 'author'));
  const mirrors = new Mirrors(join(root, 'mirrors'));
  const mirror = await mirrors.open({ repo: repo.path, branch: '' });
  const authors = await mirrors.open({ repo: author.path, branch: '' });

  const base = repo.head();
  const changes = new Map<string, ImportedChange>();
  const waiting = new Map<string, Issue>();
  for (const [index, id] of names.entries()) {
    author.commit({ [id]: id, ...(index > 0 && { [names[index - 1]!]: undefined }) });
    const { bundle } = await authors.capture(base, await authors.treeOf(await authors.tip()));
    changes.set(id, (await mirror.import(bundle))!);
    const blank = issueAggregate.initial({ workspace: 'test', id, version: 1, updatedAt: 0 });
    waiting.set(id, {
      ...blank,
      draft: { ...blank.draft, title: id },
      status: Status.IN_REVIEW,
      waiting: { reason: Reason.LANDING, on: [], detail: '', needsPerson: false },
    });
  }

  const checked: string[] = [];
  const site: LandingSite = {
    mirror,
    verify: async ({ id }) => changes.get(id)!,
    regenerate: async (_, tree) => ({ tree }),
    async check(commit) {
      const files = (await mirror.listFiles(commit)).map(({ path }) => path);
      checked.push(files.filter((name) => names.includes(name)).join(''));
      return passes(files) ? undefined : 'the check failed';
    },
  };
  const outcomes: Record<string, string> = {};
  const record: LandingRecord = {
    async decide(issue, rule) {
      const current = waiting.get(issue.id) ?? { ...issue, waiting: undefined };
      const next = applyCommit(issueAggregate, current, current, rule(current));
      if (waiting.has(issue.id)) waiting.set(issue.id, next);
      return next;
    },
    async finish({ id }, { kind }) {
      outcomes[id] = kind;
      waiting.delete(id);
    },
  };
  async function drain() {
    while (waiting.size > 0) await landBatch(site, [...waiting.values()], record);
    return outcomes;
  }
  const history = () =>
    repo.git('log', '--reverse', '--format=%s', `${base}..`).split('\n').join('');
  return { repo, waiting, checked, drain, history };
}

test('a good batch takes one check, and gives one commit each, in order', async () => {
  const { drain, checked, history } = await queueOf([...'abcd']);
  await drain();
  expect([checked, history()]).toEqual([['abcd'], 'abcd']);
});

test('a failing batch is halved to find the culprit, and only trees that passed land', async () => {
  const { drain, checked, history } = await queueOf(
    [...'abcdefgh'],
    (files) => !files.includes('f'),
  );
  expect((await drain()).f).toBe('unfit');
  expect([checked, history()]).toEqual([
    ['abcdefgh', 'abcd', 'abcdef', 'abcde', 'abcdegh'],
    'abcdegh',
  ]);
});

test('of two changes that fail only together, the later goes back', async () => {
  const { drain } = await queueOf(
    [...'ab'],
    (files) => !(files.includes('a') && files.includes('b')),
  );
  expect(await drain()).toEqual({ a: 'landed', b: 'unfit' });
});

test('a broken tip blames nobody, and costs one check for each change', async () => {
  const { drain, checked } = await queueOf([...'abcd'], () => false);
  expect(Object.values(await drain())).toEqual(Array(4).fill('source_broken'));
  expect(checked).toEqual(['abcd', 'ab', 'a', '', 'b', 'c', 'd']);
});

test('a change that mends a broken tip lands, even behind a bad one', async () => {
  const { drain } = await queueOf(
    [...'xma'],
    (files) => files.includes('m') && !files.includes('x'),
  );
  expect(await drain()).toEqual({ x: 'source_broken', m: 'landed', a: 'landed' });
});

test("somebody's commit during the check is kept, and the batch is checked again on top of it", async () => {
  const { repo, drain, checked, history } = await queueOf([...'ab'], (files) => {
    if (!files.includes('theirs')) repo.commit({ theirs: '' }, 'T');
    return true;
  });
  await drain();
  expect([checked, history()]).toEqual([['ab', 'ab'], 'Tab']);
});

test('an issue that is cancelled during the check does not land, and its batch-mates do', async () => {
  const { waiting, drain, history } = await queueOf([...'abc'], () => (waiting.delete('b'), true));
  await drain();
  expect(history()).toBe('ac');
});

test('uncommitted work refuses only the issue that it is in the way of', async () => {
  const { repo, drain } = await queueOf([...'abc']);
  repo.write({ b: 'mine' });
  expect(await drain()).toEqual({ a: 'landed', b: 'refused', c: 'landed' });
  expect(repo.read('b')).toBe('mine');
});
