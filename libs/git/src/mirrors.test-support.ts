import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type TestFiles, TestRepository } from '@cadre/testing';
import { beforeEach, expect } from 'vitest';
import { type Capture, type Mirror, Mirrors, removeFolder } from './index.js';

/** Each test's scratch folder. */
export let dir: string;
beforeEach(() => {
  dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cadre-test-')));
  return () => removeFolder(dir);
});

export const open = (repo: string, service = 'integrator', branch = '') =>
  new Mirrors(join(dir, service)).open({ repo, branch });

/** Works in a new checkout of the tip, and captures the result. */
export async function change(
  mirror: Mirror,
  work: TestFiles | ((agent: TestRepository) => unknown),
) {
  const place = fs.mkdtempSync(join(dir, 'job-'));
  const agent = new TestRepository(join(place, 'work'));
  const checkout = mirror.checkout(agent.path, join(place, 'index'));
  const base = await mirror.tip();
  await checkout.fill(base, await mirror.treeOf(base));
  if (typeof work === 'function') work(agent);
  else agent.write(work);
  return mirror.capture(base, await checkout.snapshot());
}

/** The commit that would land a change on the tip. */
export async function prepare(mirror: Mirror, { bundle }: Capture) {
  const imported = await mirror.import(bundle);
  const parent = await mirror.tip();
  const { kind, tree } = await mirror.replay(imported!.commit, parent);
  expect(kind).toBe('clean');
  return [
    parent,
    await mirror.commit({ tree, parent, author: 'Backend', message: 'Land' }),
  ] as const;
}

export async function land(repo: string, work: Parameters<typeof change>[1]) {
  const captured = await change(await open(repo, 'executor'), work);
  const integrator = await open(repo);
  return integrator.publish(...(await prepare(integrator, captured)));
}

export const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
export const create = (files: TestFiles = { 'a.txt': LINES, 'b.txt': 'b\n' }, options = {}) =>
  TestRepository.create(join(dir, 'shop'), files, options);
export const pathsOf = ({ files }: Capture) => files.map(({ path }) => path);
export const storeOf = (service: string) =>
  join(dir, service, fs.readdirSync(join(dir, service))[0]!);
