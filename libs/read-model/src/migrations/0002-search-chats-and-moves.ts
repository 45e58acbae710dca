import { Migration } from '@mikro-orm/migrations';

export class SearchChatsAndMoves extends Migration {
  override up(): void {
    // Only the log can fill the new columns, so the projector begins again from its start.
    this.addSql(`
      truncate "checkpoint", "issue", "message", "duty", "run";

      alter table "issue"
        add column "reason" int not null,
        add column "queued_for" text not null,
        add column "words" text not null,
        add column "labels" text not null,
        add column "details" bytea not null;

      create table "chat" (
        "generation" int not null,
        "key" text not null,
        "workspace" text not null,
        "position" bigint not null,
        "box" text not null,
        "title" text not null,
        "archived" boolean not null,
        primary key ("generation", "key")
      );
      create index "chat_generation_workspace_position_index"
        on "chat" ("generation", "workspace", "position");

      create table "move" (
        "generation" int not null,
        "workspace" text not null,
        "id" text not null,
        "position" bigint not null,
        "status" int not null,
        primary key ("generation", "workspace", "id", "position", "status")
      );
    `);
  }
}
