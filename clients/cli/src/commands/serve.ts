import type { ServiceName } from '@cadre/domain';
import { settingsFromEnv, startService } from '@cadre/platform';
import { EXIT } from '../exit-status.js';
import type { Session } from '../session.js';
import { loadService } from '../stack/services.js';
import { inTime, stopSignal } from '../stack/shutdown.js';

export async function serve(session: Session, name: ServiceName): Promise<void> {
  // Under `cadre up` there is a channel to the parent, which closes however the parent ends.
  if (process.send) {
    if (!process.connected) process.exit(EXIT.failed);
    process.once('disconnect', () => process.exit(EXIT.failed));
  }
  const settings = settingsFromEnv({ ...session.env, ...(await defaultFolder(session, name)) });

  const service = await startService(await loadService(name), settings);
  const stopped = stopSignal();
  process.send?.('ready');
  await stopped;
  await inTime(service.stop());
}

async function defaultFolder(
  { env, state }: Session,
  name: ServiceName,
): Promise<NodeJS.ProcessEnv> {
  if (env.CADRE_DATA_DIR) return {};
  await state.create();
  return {
    CADRE_DATA_DIR: state.path(name),
    CADRE_AUDIT_KEY_FILE: env.CADRE_AUDIT_KEY_FILE || state.path('audit-key.pem'),
    CADRE_HIDDEN_PATHS: state.addedTo(env.CADRE_HIDDEN_PATHS),
  };
}
