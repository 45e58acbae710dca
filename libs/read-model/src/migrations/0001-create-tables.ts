import { Migration } from '@mikro-orm/migrations';

export class CreateTables extends Migration {
  override up(): void {
    this.addSql(`
      create table "checkpoint" (
        "generation" int not null,
        "log" text not null,
        "position" bigint not null,
        "last_commit" text not null,
        primary key ("generation")
      );

      create table "issue" (
        "generation" int not null,
        "key" text not null,
        "workspace" text not null,
        "position" bigint not null,
        "status" int not null,
        "source" text not null,
        "assignee" text not null,
        "parent" text not null,
        "needs_person" boolean not null,
        "landed" text not null,
        "view" bytea not null,
        primary key ("generation", "key")
      );
      create index "issue_generation_workspace_position_index"
        on "issue" ("generation", "workspace", "position");
      create index "issue_generation_workspace_status_position_index"
        on "issue" ("generation", "workspace", "status", "position");
      create index "issue_generation_workspace_needs_person_position_index"
        on "issue" ("generation", "workspace", "needs_person", "position");
      create index "issue_generation_workspace_parent_position_index"
        on "issue" ("generation", "workspace", "parent", "position");
      create index "issue_generation_workspace_landed_index"
        on "issue" ("generation", "workspace", "landed");

      create table "message" (
        "generation" int not null,
        "box" text not null,
        "position" bigint not null,
        "time" double precision not null,
        "view" bytea not null,
        primary key ("generation", "box", "position")
      );

      create table "duty" (
        "generation" int not null,
        "aggregate" text not null,
        "service" text not null,
        "due_at" double precision not null,
        primary key ("generation", "aggregate", "service")
      );
      create index "duty_generation_service_due_at_index"
        on "duty" ("generation", "service", "due_at");

      create table "run" (
        "generation" int not null,
        "position" bigint not null,
        "workspace" text not null,
        "time" double precision not null,
        "epic" text not null,
        "member" text not null,
        "runtime" text not null,
        "tokens" double precision null,
        "cost" double precision null,
        "duration" double precision not null,
        primary key ("generation", "position")
      );
      create index "run_generation_workspace_time_index"
        on "run" ("generation", "workspace", "time");
    `);
  }
}
