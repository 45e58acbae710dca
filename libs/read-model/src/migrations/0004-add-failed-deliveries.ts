import { Migration } from '@mikro-orm/migrations';

export class AddFailedDeliveries extends Migration {
  override up(): void {
    this.addSql(`
      create table "failed_delivery" (
        "generation" int not null,
        "aggregate" text not null,
        "sink" text not null,
        "workspace" text not null,
        "place" text not null,
        "view" bytea not null,
        primary key ("generation", "aggregate", "sink")
      );
      create index "failed_delivery_generation_workspace_place_index"
        on "failed_delivery" ("generation", "workspace", "place");
    `);
  }
}
