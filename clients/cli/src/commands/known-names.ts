import { Refusal, unknownName } from '@cadre/domain';
import type { Api } from '../api/api.js';

/** A filter with a misspelt name matches nothing, which would pass for "there are none". */
export async function requireKnown(
  api: Api,
  { source, assignee, parent }: { source?: string; assignee?: string; parent?: string },
): Promise<void> {
  if (parent) await api.issue(parent);
  const { config } = await api.workspaces.getWorkspace({});
  requireAmong('source', source, config?.sources.map(({ name }) => name) ?? []);
  requireAmong('member', assignee, config?.members.map(({ id }) => id) ?? []);
}

function requireAmong(kind: string, name: string | undefined, known: string[]): void {
  if (name && !known.includes(name)) throw new Refusal('invalid', unknownName(kind, name, known));
}
