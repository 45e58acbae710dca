import type { MigrationObject } from '@mikro-orm/core';
import { CreateTables } from './0001-create-tables.js';
import { SearchChatsAndMoves } from './0002-search-chats-and-moves.js';
import { AddFigures } from './0003-add-figures.js';
import { AddFailedDeliveries } from './0004-add-failed-deliveries.js';
import { AddStatusCounts } from './0005-add-status-counts.js';

/** PostgreSQL's migrations, in order. They are imported, so that the bundle holds them. */
export const MIGRATIONS: MigrationObject[] = [
  { name: '0001-create-tables', class: CreateTables },
  { name: '0002-search-chats-and-moves', class: SearchChatsAndMoves },
  { name: '0003-add-figures', class: AddFigures },
  { name: '0004-add-failed-deliveries', class: AddFailedDeliveries },
  { name: '0005-add-status-counts', class: AddStatusCounts },
];
