import { setTimeout as sleep } from 'node:timers/promises';
import { REPORT_MARK, type Task } from '@cadre/agents';
import type { Dice, Program } from '@cadre/testing';
import { ON_PURPOSE } from '../support/log-audit.js';
import type { World } from './world.js';

/** The agent, the check and the action. They misbehave only while the world does. */
export function programsOf(world: World): Program {
  return async ({ command, files: given, timeoutMs }, files, signal) => {
    const { dice, guarantees } = world;
    const name = command.at(-1);
    const task = name === 'agent' ? JSON.parse(given!.CADRE_RUN_FILE!) : undefined;
    if (task?.kind === 'execute') guarantees.started(`an execution of ${task.issue.id}`);
    if (name === 'deploy') guarantees.started('the action');
    const ms = world.durationOf(task?.issue?.title);
    await sleep(Math.min(ms, timeoutMs), undefined, { signal });
    if (ms > timeoutMs) return { ending: 'timed_out', exitCode: -1, output: ON_PURPOSE };

    if (task) {
      const report = { outcome: 'done', summary: dice.hex(8), ...act(world, task, files) };
      return { ending: 'exited', exitCode: 0, output: `${REPORT_MARK} ${JSON.stringify(report)}` };
    }
    // Two files that each pass alone can fail together, which only the landing queue sees.
    const clashing = Object.values(files).filter((text) => text.startsWith('clash')).length;
    return {
      ending: 'exited',
      exitCode: name === 'check' && clashing > 1 ? 1 : 0,
      output: ON_PURPOSE,
    };
  };
}

/** An issue that writes the file named in its body. */
export function newIssue(dice: Dice) {
  const title = `Task ${dice.hex(8)}`;
  const body = dice.chance(0.3) ? 'shared.txt' : `${dice.hex(8)}.txt`;
  const source = dice.pick(['api', 'api', 'web']);
  return { title, body, source, write_paths: dice.chance(0.75) ? [body] : [] };
}

function act(world: World, task: Task & { member: string }, files: Record<string, string>) {
  const { dice } = world;
  const sometimes = (probability: number) => world.hazard > 0 && dice.chance(probability);
  if (task.kind === 'execute' && task.issue.title === 'delegated')
    return { outcome: 'delegated', delegate: [{ to: 'frontend', brief: 'File.' }] };
  if (task.kind === 'brief' && task.briefs[0]?.text === 'File.')
    return { issues: [{ ...newIssue(dice), title: 'endless', key: 1 }] };
  if (sometimes(0.05)) return { outcome: 'failed', summary: ON_PURPOSE };
  if (task.kind !== 'report' && !task.reports && sometimes(task.kind === 'execute' ? 0.25 : 0.07)) {
    const to = dice.pick(['deployer', task.member === 'frontend' ? 'backend' : 'frontend']);
    return { outcome: 'delegated', delegate: [{ to, brief: 'Help.' }] };
  }
  switch (task.kind) {
    case 'plan': {
      const issues = [1, 2, 3].slice(0, dice.pick([1, 2, 2, 3])).map((key) => ({
        ...newIssue(dice),
        key,
        blocked_by: key > 1 && dice.chance(0.6) ? [key - 1] : [],
      }));
      return { plan: { title: 'The plan', issues } };
    }
    case 'execute':
      files[task.issue.body] = `${sometimes(0.25) ? 'clash' : 'fine'} ${dice.hex(8)}`;
      return sometimes(0.05) ? { outcome: 'question' } : {};
    case 'review':
      return { verdict: sometimes(0.15) ? 'request_changes' : 'approve' };
    case 'brief':
      if (task.actions.length > 0 && !task.reports) return { outcome: 'action', action: 'deploy' };
      return sometimes(0.5) ? { issues: [{ ...newIssue(dice), key: 1 }] } : {};
    case 'report':
      return {};
  }
}
