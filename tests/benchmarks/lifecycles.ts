import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import type { TestClient } from '../support/client.js';
import { TestWorkspace } from '../support/workspace.js';

/** A workspace whose runs take no time, and whose issues wait for `owner`'s approval. */
export function instantWorkspace() {
  const workspace = new TestWorkspace(join(import.meta.dirname, 'instant-cadre.js'));
  workspace.env.CADRE_API_RATE = '0';
  workspace.configure({
    approvers: ['owner'],
    sources: { app: { repo: workspace.repository('app').path } },
    runs: { max_parallel: 64 },
  });
  return workspace;
}

/**
 * Gives a function that takes one issue through its life, as a client would: it files the issue,
 * learns from one shared watch that it is at the gate, approves it, and waits for the notice.
 */
export async function lifecycles({ issues, log, workspace }: TestClient, signal: AbortSignal) {
  const news = new EventEmitter();
  const digests = new Map<string, string>();
  const gates = new Set<string>();
  const watch = async () => {
    for await (const { commit } of log.watchEvents({ workspace }, { signal })) {
      news.emit('watching');
      for (const { kind } of commit?.events ?? []) {
        const id = commit!.aggregateId;
        if (kind.case === 'changeCaptured') digests.set(id, kind.value.change!.digest);
        if (kind.case === 'gateOpened' && !news.emit(`gate ${id}`)) gates.add(id);
        if (kind.case === 'messagePosted' && kind.value.text.includes(' is done'))
          news.emit(`notice ${kind.value.issue}`);
      }
    }
  };
  watch().catch((error) => signal.aborted || news.emit('error', error));
  await once(news, 'watching');

  let count = 0;
  return async () => {
    const draft = { title: `Write part ${++count}`, writePaths: [`part-${count}/`] };
    const { id } = (await issues.createIssue({ draft })).issue!;
    if (!gates.delete(id)) await new Promise((resolve) => news.once(`gate ${id}`, resolve));
    const digest = digests.get(id);
    digests.delete(id);
    const noticed = new Promise((resolve) => news.once(`notice ${id}`, resolve));
    await Promise.all([issues.approveIssue({ id, digest }), noticed]);
  };
}
