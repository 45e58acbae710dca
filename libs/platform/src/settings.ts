import { delimiter, resolve } from 'node:path';
import { Refusal } from '@cadre/domain';
import { z } from 'zod';

/** How one service runs. A class, so that Nest can inject it. */
export abstract class Settings {
  abstract readonly natsUrl: string;
  abstract readonly natsToken?: string | undefined;
  /** With it, a service refuses to start on a server that acknowledges before fsync. */
  abstract readonly natsMonitorUrl?: string | undefined;
  abstract readonly replicas: number;
  /** With it the log is in EventStoreDB, and JetStream holds a copy. */
  abstract readonly eventStoreUrl?: string | undefined;
  /** With it the read model is in PostgreSQL, and not in `dataDir`. */
  abstract readonly databaseUrl?: string | undefined;
  /** This service's own folder. No other service reads it. */
  abstract readonly dataDir: string;
  /** Folders that no run may see, beside `dataDir`. */
  abstract readonly hidden: readonly string[];
  abstract readonly host: string;
  /** Metrics and health, and the gateway's HTTP API. 0 picks a free port. */
  abstract readonly port: number;
  abstract readonly grpcPort: number;
  /** Makes its bearer, under the name `adminUser`, an admin of every workspace. */
  abstract readonly adminToken?: string | undefined;
  abstract readonly adminUser: string;
  /** The projector's key for checkpoints. By default one is made in `dataDir`. */
  abstract readonly auditKeyFile?: string | undefined;
  abstract readonly logLevel: string;
  /** Standard output by default. */
  abstract readonly logFile?: string | undefined;
  /** Where people reach the console, for links and sign-in. It has no slash at its end. */
  abstract readonly publicUrl?: string | undefined;
  /** All of the service's variables, for the parts that have settings of their own. */
  abstract readonly variables: NodeJS.ProcessEnv;
}

const port = z.coerce.number().int().min(0).max(65_535);

const variables = z.object({
  CADRE_NATS_URL: z.string().default('nats://127.0.0.1:4222'),
  CADRE_NATS_TOKEN: z.string().optional(),
  CADRE_NATS_MONITOR_URL: z.url().optional(),
  CADRE_REPLICAS: z.coerce.number().int().min(1).max(5).default(1),
  CADRE_EVENTSTORE_URL: z
    .string()
    .trim()
    .regex(/^(esdb|kurrentdb)(\+discover)?:\/\//, 'must begin with esdb:// or esdb+discover://')
    .optional(),
  CADRE_DATABASE_URL: z
    .url({
      protocol: /^postgres(ql)?$/,
      error: 'must be like postgres://USER:PASSWORD@HOST/DATABASE',
    })
    .optional(),
  CADRE_DATA_DIR: z.string().default('.cadre/service'),
  CADRE_HIDDEN_PATHS: z.string().optional(),
  CADRE_HOST: z.string().default('127.0.0.1'),
  CADRE_PORT: port.default(0),
  CADRE_GRPC_PORT: port.default(0),
  CADRE_ADMIN_TOKEN: z.string().min(16).optional(),
  CADRE_ADMIN_USER: z.string().default('admin'),
  CADRE_AUDIT_KEY_FILE: z.string().optional(),
  CADRE_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  CADRE_LOG_FILE: z.string().optional(),
  CADRE_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional(),
});

/** An empty variable counts as unset. */
export function readVariables<Values>(schema: z.ZodType<Values>, env: NodeJS.ProcessEnv): Values {
  const parsed = schema.safeParse(
    Object.fromEntries(Object.entries(env).filter(([, value]) => value)),
  );
  if (!parsed.success) {
    const problems = parsed.error.issues.map(
      ({ path, message }) => `${path.join('.')}: ${message}`,
    );
    throw new Refusal('invalid', problems.join('; '));
  }
  return parsed.data;
}

export function settingsFromEnv(env: NodeJS.ProcessEnv): Settings {
  const data = readVariables(variables, env);
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- the class is only a shape
  return {
    natsUrl: data.CADRE_NATS_URL,
    natsToken: data.CADRE_NATS_TOKEN,
    natsMonitorUrl: data.CADRE_NATS_MONITOR_URL,
    replicas: data.CADRE_REPLICAS,
    eventStoreUrl: data.CADRE_EVENTSTORE_URL,
    databaseUrl: data.CADRE_DATABASE_URL,
    dataDir: resolve(data.CADRE_DATA_DIR),
    hidden: data.CADRE_HIDDEN_PATHS?.split(delimiter) ?? [],
    host: data.CADRE_HOST,
    port: data.CADRE_PORT,
    grpcPort: data.CADRE_GRPC_PORT,
    adminToken: data.CADRE_ADMIN_TOKEN,
    adminUser: data.CADRE_ADMIN_USER,
    auditKeyFile: data.CADRE_AUDIT_KEY_FILE,
    logLevel: data.CADRE_LOG_LEVEL,
    logFile: data.CADRE_LOG_FILE,
    publicUrl: data.CADRE_PUBLIC_URL?.replace(/\/+$/, ''),
    variables: env,
  };
}
