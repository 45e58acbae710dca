import { type Issue, nameOf, Reason, Status, type Waiting } from '@cadre/contracts';
import { words } from '../terminal/layout.js';
import { cyan, dim, green, normal, red, type Style, yellow } from '../terminal/style.js';

const STATUS_STYLES: Partial<Record<Status, Style>> = {
  [Status.IN_PROGRESS]: cyan,
  [Status.IN_REVIEW]: cyan,
  [Status.BLOCKED]: red,
  [Status.DONE]: green,
  [Status.CANCELLED]: dim,
};

export function statusText(status: Status): string {
  return (STATUS_STYLES[status] ?? normal)(nameOf(Status, status));
}

/** Why it waits and for whom or what, as in `approval (dana)`. */
export function reasonText(waiting: Waiting | undefined): string {
  if (!waiting) return '';
  const on = waiting.on.length > 0 && `(${waiting.on.join(', ')})`;
  return (waiting.needsPerson ? yellow : normal)(words(nameOf(Reason, waiting.reason), on));
}

export function awaitsDecision({ waiting }: Issue): boolean {
  return waiting?.reason === Reason.APPROVAL || waiting?.reason === Reason.HUMAN_REVIEW;
}

/** A user, member or service without its kind: `user:dana` is `dana`. */
export function who(actor: string): string {
  return actor.replace(/^(user|member|service):/, '');
}

/** For JSON: the bare name under `key`, and beside it whether that is a `user`, a `member` or `cadre` itself. */
export function actorJson(key: string, actor: string): Record<string, string> {
  return { [key]: who(actor), [`${key}Kind`]: actor.replace(/:.*/, '') };
}
