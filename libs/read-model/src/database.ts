import { join } from 'node:path';
import { MikroORM } from '@mikro-orm/libsql';
import {
  CheckpointEntity,
  DutyEntity,
  IssueEntity,
  MessageEntity,
  RunEntity,
  SCHEMA_VERSION,
} from './entities.js';

/** Opens the read model in a folder, and creates it when it is not there. */
export async function openDatabase(dir: string): Promise<MikroORM> {
  const orm = await MikroORM.init({
    dbName: join(dir, `read-model-${SCHEMA_VERSION}.sqlite`),
    entities: [CheckpointEntity, IssueEntity, MessageEntity, DutyEntity, RunEntity],
    discovery: { disableDynamicFileAccess: true },
    // Only native reads and writes are used, so there is no identity map to share by mistake.
    allowGlobalContext: true,
  });
  // A power cut may cost the last transactions whole, which the log then supplies again.
  for (const pragma of ['journal_mode = wal', 'synchronous = normal', 'busy_timeout = 5000'])
    await orm.em.execute(`pragma ${pragma}`);
  await orm.schema.updateSchema();
  return orm;
}
