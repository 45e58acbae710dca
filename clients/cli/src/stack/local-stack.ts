import { renameSync, statSync } from 'node:fs';
import type { Workspace } from '@cadre/config';
import { Refusal, SERVICE_NAMES, type ServiceName } from '@cadre/domain';
import { findNatsServer, lockFile, startNatsServer } from '@cadre/nats-server';
import { type RunningService, settingsFromEnv, startService } from '@cadre/platform';
import { Api } from '../api/api.js';
import { asBadConfig } from '../exit-status.js';
import type { Session } from '../session.js';
import { dim } from '../terminal/style.js';
import { ForgeProcess } from './forge-process.js';
import { loadService } from './services.js';
import { inTime } from './shutdown.js';

export interface Ports {
  port: number;
  grpcPort: number;
}

export interface LocalStack {
  url: string;
  grpc: string;
  api: Api;
  /** Rejects if the bus ends by itself. */
  failed: Promise<never>;
  stop(): Promise<void>;
}

// These record the config. The others start afterwards, so that no work resumes under an old one.
const FIRST: ServiceName[] = ['gateway', 'projector', 'router'];
const LARGEST_LOG = 50 * 1024 * 1024;

/** Starts the bus and the ten services on a workspace folder. A failure leaves nothing running. */
export async function startLocalStack(
  session: Session,
  { name: workspace, config }: Workspace,
  ports: Ports,
): Promise<LocalStack> {
  const { state, terminal, localUser } = session;
  await state.create();
  const lock = await lockFile(state.path('up.lock'));
  if (!lock) {
    const other = await state.server();
    const where = other ? ` at ${other.url} (process ${other.pid})` : '';
    throw new Refusal('wrong_state', `\`cadre up\` is already running for this folder${where}`);
  }

  const undo: (() => unknown)[] = [() => lock.release()];
  const stop = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  try {
    await state.forgetServer();
    await findNatsServer((step) => terminal.note(dim, `${step}…`));
    const nats = await startNatsServer({ dir: state.path('nats') });
    undo.push(() => nats.stop());
    const token = await state.ensureToken();

    const variables = (name: ServiceName): NodeJS.ProcessEnv => ({
      ...session.env,
      CADRE_NATS_URL: nats.url,
      CADRE_NATS_TOKEN: nats.token,
      CADRE_NATS_MONITOR_URL: '',
      CADRE_REPLICAS: '1',
      CADRE_DATA_DIR: state.path(name),
      CADRE_HIDDEN_PATHS: [state.path(), session.env.CADRE_HIDDEN_PATHS].filter(Boolean).join(':'),
      CADRE_LOG_FILE: state.path('cadre.log'),
      ...(name === 'gateway'
        ? {
            CADRE_PORT: String(ports.port),
            CADRE_GRPC_PORT: String(ports.grpcPort),
            CADRE_ADMIN_TOKEN: token,
            CADRE_ADMIN_USER: localUser,
          }
        : { CADRE_PORT: '0', CADRE_HOST: '' }),
    });
    const running = new Map<ServiceName, RunningService>();
    const forge = new ForgeProcess(variables('forge'), state.path('forge.log'));
    const start = async (name: ServiceName): Promise<void> => {
      if (name === 'forge') return forge.start();
      running.set(
        name,
        await startService(await loadService(name), settingsFromEnv(variables(name))),
      );
    };
    const startTogether = (names: ServiceName[]): Promise<void> => {
      const stops = names.map(
        (name) => () => (name === 'forge' ? forge : running.get(name))?.stop(),
      );
      undo.push(() => inTime(Promise.allSettled(stops.map(async (each) => each()))));
      return allOrFirstFailure(names.map(start));
    };

    for (const log of ['cadre.log', 'forge.log', 'nats/nats-server.log'])
      setAsideIfLarge(state.path(log));
    await startTogether(FIRST);
    const { url, grpcAddress: grpc = '' } = running.get('gateway') as RunningService;
    const api = new Api({ workspace, target: () => Promise.resolve({ address: grpc, token }) });
    await api.workspaces.applyConfig({ config }).catch(asBadConfig);
    await startTogether(SERVICE_NAMES.filter((name) => !FIRST.includes(name)));

    await state.recordServer({ url, grpc, workspace, pid: process.pid });
    undo.push(() => state.forgetServer());
    const failed = nats.exited.then(() => {
      throw new Refusal(
        'unavailable',
        `nats-server ended; see ${state.path('nats', 'nats-server.log')}, then start again`,
      );
    });
    failed.catch(() => undefined);
    return { url, grpc, api, failed, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Waits for all, so that none is still starting when the others are stopped. */
async function allOrFirstFailure(starts: Promise<void>[]): Promise<void> {
  await Promise.allSettled(starts);
  await Promise.all(starts);
}

function setAsideIfLarge(log: string): void {
  const size = statSync(log, { throwIfNoEntry: false })?.size ?? 0;
  if (size > LARGEST_LOG) renameSync(log, `${log}.1`);
}
