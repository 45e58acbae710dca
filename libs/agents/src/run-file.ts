import { nameOf, SourceRole, type Member, type Plain } from '@cadre/contracts';
import type { Task } from './runtime-port.js';

/** What `CADRE_RUN_FILE` holds: the task in the manual's words, without how Cadre stores it. */
export function runFile(task: Task, member: Plain<Member>): string {
  return JSON.stringify({ ...task, ...respelled(task), member: member.id });
}

function respelled(task: Task): object {
  if (task.kind === 'plan') {
    return {
      team: task.team.map(cardOf),
      sources: task.sources.map((source) => ({ ...source, role: nameOf(SourceRole, source.role) })),
    };
  }
  if (task.kind !== 'review' || !task.check) return {};
  const { command, passed, flaky, output } = task.check;
  return { check: { command, passed, flaky, output } };
}

function cardOf(member: Plain<Member>): object {
  const { id, name, title, role, runtime, reportsTo, owns, never, delegatesTo } = member;
  return { id, name, title, role, runtime, reportsTo, owns, never, delegatesTo };
}
