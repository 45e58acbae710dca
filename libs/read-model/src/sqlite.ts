import { join } from 'node:path';
import { MikroORM } from '@mikro-orm/libsql';
import type { Database } from './database.js';
import { ORM_OPTIONS, SCHEMA_VERSION } from './entities.js';

/** Opens the read model in a folder, and creates it when it is not there. */
export async function openSqlite(dir: string): Promise<Database> {
  const orm = await MikroORM.init({
    ...ORM_OPTIONS,
    dbName: join(dir, `read-model-${SCHEMA_VERSION}.sqlite`),
  });
  // A power cut may cost the last transactions whole, which the log then supplies again.
  for (const pragma of ['journal_mode = wal', 'synchronous = normal', 'busy_timeout = 5000'])
    await orm.em.execute(`pragma ${pragma}`);
  await orm.schema.updateSchema();
  return {
    em: orm.em,
    takesTurns: true,
    beforeWriting: [],
    howToEmpty: `delete ${join(dir, 'read-model-*')}`,
    close: () => orm.close(),
  };
}
