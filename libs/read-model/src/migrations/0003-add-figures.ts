import { Migration } from '@mikro-orm/migrations';

/** The totals cover the whole log, because the migration before this one empties the read model. */
export class AddFigures extends Migration {
  override up(): void {
    this.addSql(`
      create table "tally" (
        "generation" int not null,
        "series" text not null,
        "value" double precision not null,
        primary key ("generation", "series")
      );

      create table "stay" (
        "generation" int not null,
        "key" text not null,
        "series" text not null,
        "since" double precision not null,
        primary key ("generation", "key")
      );
      create index "stay_generation_series_since_index" on "stay" ("generation", "series", "since");
    `);
  }
}
