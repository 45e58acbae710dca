import { Migration } from '@mikro-orm/migrations';

export class AddStatusCounts extends Migration {
  override up(): void {
    this.addSql(`
      create table "status_count" (
        "generation" int not null,
        "workspace" text not null,
        "status" int not null,
        "count" int not null,
        primary key ("generation", "workspace", "status")
      );
      insert into "status_count"
        select "generation", "workspace", "status", count(*) from "issue"
        group by "generation", "workspace", "status";
    `);
  }
}
