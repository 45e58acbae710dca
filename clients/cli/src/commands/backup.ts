import { existsSync } from 'node:fs';
import { open, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { checkBackup, restoreBackup, writeBackup, type BackupSize } from '@cadre/audit';
import { asUser, Refusal } from '@cadre/domain';
import { startNatsServer } from '@cadre/nats-server';
import type { Session } from '../session.js';
import { count } from '../terminal/layout.js';

export async function backup(session: Session, file: string): Promise<void> {
  if (existsSync(file)) throw new Refusal('wrong_state', `${file} already exists: name a new file`);
  const size = await writeBackup(file, (await session.api()).audit.backup({}));
  session.terminal.confirm(`Saved ${sizeText(size)} in ${file}.`, { file, ...size });
}

/** Into the bus that `CADRE_NATS_URL` names, or else into this folder's own. */
export async function restore(session: Session, file: string): Promise<void> {
  const size = await checkBackup(file);
  const { env } = session;
  const workspaces = await (env.CADRE_NATS_URL
    ? restoreInto(env, session, file)
    : restoreHere(session, file));
  const next = env.CADRE_NATS_URL ? 'Start the services' : 'Run `cadre up`';
  session.terminal.confirm(
    `Restored ${sizeText(size)}. ${next}: Cadre reconciles with the repositories before anything lands.`,
    { ...size, workspaces },
  );
}

/** The store gets its name only once it is whole and on disk, so that `up` never starts on half a log. */
async function restoreHere(session: Session, file: string): Promise<string[]> {
  const { state, env } = session;
  if (existsSync(state.path('nats'))) {
    throw new Refusal(
      'wrong_state',
      `this folder already has a log: stop \`cadre up\` and move ${state.path()} aside first`,
    );
  }
  await state.create();
  const draft = state.path('nats.restoring');
  await rm(draft, { recursive: true, force: true });
  const nats = await startNatsServer({ dir: draft, isDraft: true });
  const workspaces = await restoreInto(
    { ...env, CADRE_NATS_URL: nats.url, CADRE_NATS_TOKEN: nats.token, CADRE_REPLICAS: '1' },
    session,
    file,
  ).finally(() => nats.stop());
  await flush(draft);
  // A read model of another log would halt the projector.
  await rm(state.path('projector'), { recursive: true, force: true });
  await rename(draft, state.path('nats'));
  return workspaces;
}

async function flush(folder: string): Promise<void> {
  for (const name of [...(await readdir(folder, { recursive: true })), '.']) {
    const handle = await open(join(folder, name));
    await handle.sync().finally(() => handle.close());
  }
}

async function restoreInto(
  env: NodeJS.ProcessEnv,
  { localUser }: Session,
  file: string,
): Promise<string[]> {
  const { openStorage, settingsFromEnv } = await import('@cadre/platform');
  await using storage = await openStorage('restore', settingsFromEnv(env));
  return await restoreBackup(file, storage.log, storage.blobs, {
    cause: 'restore',
    actor: asUser(localUser),
  });
}

function sizeText({ commits, blobs }: BackupSize): string {
  return `${count(commits, 'commit')} and ${count(blobs, 'blob')}`;
}
