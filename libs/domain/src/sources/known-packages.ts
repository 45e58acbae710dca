import type { Area } from '../team/index.js';
import { listOf } from '../words.js';
import type { Ecosystem } from './manifest-formats.js';

/** How much a signal says about what a source is for. */
export const WEIGHT = {
  /** Owns the whole application, and often has a frontend inside it. */
  platform: 5,
  framework: 3,
  library: 2,
  tool: 1,
  hint: 0.25,
} as const;

export interface KnownPackage {
  /** Its entry in the table, so that `@nestjs/core` and `@nestjs/common` count once. */
  readonly family: string;
  readonly area: Area;
  readonly weight: number;
}

type Row = readonly [Area, keyof typeof WEIGHT, string];

// An entry that ends in `*` stands for a family: the name itself, and all below it after `/`, `.` or `-`.
const TABLE: Readonly<Partial<Record<Ecosystem, readonly Row[]>>> = {
  npm: [
    [
      'frontend',
      'framework',
      `next, react-dom, vue, nuxt, @angular/core, angular, svelte, @sveltejs/kit,
      solid-js, preact, astro, gatsby, @remix-run/react, ember-source, lit, @builder.io/qwik`,
    ],
    [
      'frontend',
      'library',
      'react-scripts, react-router-dom, @mui*, @radix-ui*, antd, @chakra-ui*',
    ],
    ['frontend', 'tool', 'vite, tailwindcss, @angular/cli, bootstrap, jquery, alpinejs, htmx.org'],
    [
      'mobile',
      'framework',
      'react-native, expo, @capacitor*, @ionic*, ionic-angular, @nativescript*, cordova*',
    ],
    [
      'backend',
      'framework',
      `@nestjs*, express, fastify, koa, hono, @hapi/hapi, restify, elysia,
      @adonisjs/core, @apollo/server, apollo-server*, graphql-yoga, @strapi/strapi, @feathersjs/feathers`,
    ],
    [
      'backend',
      'library',
      `prisma, @prisma/client, drizzle-orm, typeorm, sequelize, mongoose, knex, kysely,
      @mikro-orm*, pg, mysql2, mongodb, ioredis, bullmq, kafkajs, @trpc/server, socket.io`,
    ],
    ['infra', 'framework', 'aws-cdk-lib, cdktf, cdk8s, @pulumi*'],
    [
      'docs',
      'framework',
      `@docusaurus*, vitepress, vuepress, @astrojs/starlight, nextra, docsify*, honkit,
      @antora*, mintlify, fumadocs*`,
    ],
  ],
  python: [
    ['backend', 'platform', 'django'],
    [
      'backend',
      'framework',
      'flask, fastapi, starlette, litestar, sanic, tornado, falcon, pyramid, quart, bottle, djangorestframework',
    ],
    [
      'backend',
      'library',
      'sqlalchemy, alembic, celery, gunicorn, uvicorn, psycopg*, psycopg2*, asyncpg',
    ],
    ['frontend', 'framework', 'streamlit, dash, gradio, reflex'],
    ['mobile', 'framework', 'kivy'],
    ['infra', 'framework', 'ansible*, pulumi*, aws-cdk*, cdktf'],
    ['docs', 'framework', 'mkdocs*, sphinx, jupyter-book'],
  ],
  go: [
    [
      'backend',
      'framework',
      `github.com/gin-gonic/gin*, github.com/labstack/echo*, github.com/gofiber/fiber*,
      github.com/go-chi/chi*, github.com/gorilla/mux, github.com/beego/beego*, github.com/go-kratos/kratos*`,
    ],
    [
      'backend',
      'library',
      `google.golang.org/grpc, connectrpc.com/connect, gorm.io*, entgo.io/ent,
      github.com/jackc/pgx*, github.com/lib/pq, github.com/jmoiron/sqlx, github.com/99designs/gqlgen`,
    ],
    ['mobile', 'framework', 'golang.org/x/mobile'],
    [
      'infra',
      'framework',
      'github.com/pulumi*, github.com/hashicorp/terraform*, sigs.k8s.io/controller-runtime, helm.sh/helm*',
    ],
  ],
  ruby: [
    ['backend', 'platform', 'rails'],
    ['backend', 'framework', 'sinatra, hanami, grape, roda'],
    ['backend', 'library', 'puma, sidekiq, activerecord, sequel, pg'],
    ['mobile', 'tool', 'fastlane, cocoapods'],
    ['infra', 'framework', 'chef, puppet'],
    ['docs', 'framework', 'jekyll, github-pages, just-the-docs, asciidoctor'],
  ],
  php: [
    ['backend', 'platform', 'laravel/framework, symfony/framework-bundle'],
    [
      'backend',
      'framework',
      `laravel/lumen-framework, slim/slim, cakephp/cakephp, yiisoft/yii2,
      codeigniter4/framework, api-platform*, laminas/laminas-mvc, drupal/core*`,
    ],
    ['backend', 'library', 'doctrine/orm, laravel*'],
  ],
  jvm: [
    ['backend', 'platform', 'org.springframework*'],
    [
      'backend',
      'framework',
      `io.quarkus*, io.micronaut*, io.dropwizard*, io.vertx*, io.javalin*, io.ktor.plugin,
      ktor-server*, jakarta.ws.rs*, jakarta.servlet*, javax.servlet*, org.playframework*, com.typesafe.play, org.http4s`,
    ],
    ['backend', 'library', 'org.hibernate*, org.postgresql, org.flywaydb*, org.jooq*'],
    ['mobile', 'framework', 'com.android*, androidx*'],
  ],
  rust: [
    ['backend', 'framework', 'axum, actix-web, rocket, warp, poem, salvo, tide'],
    ['backend', 'library', 'tonic, sqlx, diesel, sea-orm'],
    ['frontend', 'framework', 'yew, leptos, dioxus, sycamore'],
    ['infra', 'library', 'kube'],
  ],
  dart: [
    ['mobile', 'framework', 'flutter'],
    ['backend', 'framework', 'shelf, dart_frog, serverpod'],
    ['frontend', 'framework', 'jaspr, ngdart'],
  ],
  dotnet: [
    [
      'frontend',
      'platform',
      'microsoft.net.sdk.blazorwebassembly, microsoft.aspnetcore.components.webassembly',
    ],
    ['mobile', 'platform', 'usemaui, microsoft.maui*, xamarin*'],
    [
      'backend',
      'framework',
      'microsoft.net.sdk.web, microsoft.net.sdk.worker, microsoft.aspnetcore*, grpc.aspnetcore',
    ],
    ['backend', 'library', 'microsoft.entityframeworkcore*, npgsql*, dapper'],
    ['infra', 'framework', 'pulumi*, amazon.cdk*'],
  ],
  swift: [['backend', 'framework', 'vapor, hummingbird']],
  elixir: [
    ['backend', 'platform', 'phoenix'],
    ['backend', 'library', 'ecto_sql, plug_cowboy, bandit'],
  ],
};

const ENTRIES = new Map(
  Object.entries(TABLE).flatMap(([ecosystem, rows]) =>
    rows.flatMap(([area, kind, names]) =>
      listOf(names).map(
        (family) => [`${ecosystem} ${family}`, { family, area, weight: WEIGHT[kind] }] as const,
      ),
    ),
  ),
);

/** Whole names only: `express-validator` is not `express`, and `@types/express` is neither. */
export function knownPackage(ecosystem: Ecosystem, name: string): KnownPackage | undefined {
  const families = Array.from(
    name.slice(0, 200).matchAll(/[/.-]|$/g),
    ({ index }) => `${name.slice(0, index)}*`,
  );
  return [name, ...families].map((entry) => ENTRIES.get(`${ecosystem} ${entry}`)).find(Boolean);
}
