import { readThrough } from '@cadre/audit';
import { workspaceAggregate, workspaceRef } from '@cadre/domain';
import { factsOf, type CommitStore } from '@cadre/event-log';

/** The names that last stood for the Forge, in any config so far: a run outlives its runtime. */
export async function localRuntimesOf(
  store: CommitStore,
  workspace: string,
  upTo: number,
): Promise<Set<string>> {
  const scope = { ...workspaceRef(workspace), kind: workspaceAggregate.kind };
  const names = new Set<string>();
  for await (const batch of readThrough(store, scope, 0, upTo)) {
    const runtimes = batch
      .flatMap(({ commit }) => factsOf(commit))
      .flatMap(
        (fact) => (fact.case === 'workspaceConfigured' && fact.value.config?.runtimes) || [],
      );
    for (const { name, kind } of runtimes) {
      if (kind.case === 'forge') names.add(name);
      else names.delete(name);
    }
  }
  return names;
}
