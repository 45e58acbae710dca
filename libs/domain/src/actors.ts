/** The author of what Cadre says for itself. */
export const CADRE = 'cadre';

export function asUser(name: string): string {
  return `user:${name}`;
}

export function asMember(id: string): string {
  return `member:${id}`;
}

export function isUser(actor: string): boolean {
  return actor.startsWith('user:');
}

/** `dana` for `user:dana`. */
export function bareName(actor: string): string {
  return actor.replace(/^(user|member):/, '');
}
