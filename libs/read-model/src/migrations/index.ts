import type { MigrationObject } from '@mikro-orm/core';
import { CreateTables } from './0001-create-tables.js';

/** PostgreSQL's migrations, in order. They are imported, so that the bundle holds them. */
export const MIGRATIONS: MigrationObject[] = [{ name: '0001-create-tables', class: CreateTables }];
