import type { Presence } from '@cadre/bus';
import type { Fact } from '@cadre/contracts';
import { issueAggregate, type Issue, type Workspace } from '@cadre/domain';
import type { Logger } from '@cadre/platform';
import { MemoryStore } from '@cadre/testing';
import { expect, test, vi } from 'vitest';
import { RunSupervisor } from './run-supervisor.js';
import type { Runner } from './runner.js';
import type { Kinded, Trade } from './trade.js';

const COMMENT: Fact = { case: 'commentAdded', value: { author: '', text: '', mentionedUsers: [] } };

test('a run that had to wait for a slot starts from what has happened meanwhile', async () => {
  const store = new MemoryStore();
  const [log, other] = [store.writer(), store.writer()];
  const workspace = { workspace: 'test', maxRuns: 0, config: { maxParallel: 1 } } as Workspace;
  vi.spyOn(log, 'workspace').mockResolvedValue(workspace);
  const comment = async (id: string) => {
    const prompt = { workspace: 'test', id, cause: 'test' };
    await other.ensure(issueAggregate, prompt, prompt, () => [COMMENT]);
    return { ...prompt, delivered: store.memory.commits.at(-1) };
  };

  const started: string[] = [];
  let finish = () => {};
  const carryOut: Runner['carryOut'] = async ({ aggregate }, prompt) => {
    started.push(`${prompt.id} at version ${(await log.asOf(aggregate, prompt)).version}`);
    await new Promise<void>((resolve) => (finish = resolve));
  };
  const supervisor = new RunSupervisor(log, {} as Presence, { carryOut } as Runner, {} as Logger);
  const trade = { aggregate: issueAggregate, isDue: () => true } as unknown as Trade<Issue, Kinded>;

  await supervisor.attend(trade, await comment('first'));
  await supervisor.attend(trade, await comment('second'));
  await comment('second');
  finish();
  await expect.poll(() => started).toEqual(['first at version 1', 'second at version 2']);
});
