import { renameSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Workspace } from '@cadre/config';
import { Refusal, SERVICE_NAMES, type ServiceName } from '@cadre/domain';
import { findNatsServer, lockFile, type NatsServer, startNatsServer } from '@cadre/nats-server';
import type { RunningService } from '@cadre/platform';
import { Api } from '../api/api.js';
import { asBadConfig } from '../exit-status.js';
import type { Session } from '../session.js';
import { dim } from '../terminal/style.js';
import { keepHeapSmall } from './heap.js';
import { ServiceGroup } from './service-group.js';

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
const LOGS = ['cadre.log', 'forge.log', 'nats/nats-server.log'];
const LARGEST_LOG = 50 * 1024 * 1024;

/** Starts the bus and the ten services on a workspace folder. A failure leaves nothing running. */
export async function startLocalStack(
  session: Session,
  { name: workspace, config }: Workspace,
  ports: Ports,
): Promise<LocalStack> {
  const { state, terminal } = session;
  keepHeapSmall();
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
    for (const log of LOGS) setAsideIfLarge(state.path(log));
    await findNatsServer((step) => terminal.note(dim, `${step}…`));
    const nats = await startNatsServer({ dir: state.path('nats') });
    undo.push(() => nats.stop());
    const token = await state.ensureToken();

    const services = new ServiceGroup(
      (name) => variablesFor(name, session, { nats, ports, token }),
      state.path('forge.log'),
    );
    undo.push(() => services.stop());
    await services.start(FIRST);
    const { url, grpcAddress: grpc = '' } = services.running.get('gateway') as RunningService;
    const { CADRE_TLS_CERT_FILE: certificate } = session.env;
    const certificateFile = certificate ? resolve(certificate) : undefined;
    const target = { address: grpc, token, certificateFile };
    const api = new Api({ workspace, target: () => Promise.resolve(target) });
    await api.workspaces.applyConfig({ config }).catch(asBadConfig);
    await services.start(SERVICE_NAMES.filter((name) => !FIRST.includes(name)));

    await state.recordServer({ url, grpc, workspace, pid: process.pid, certificateFile });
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

function variablesFor(
  name: ServiceName,
  { env, state, localUser }: Session,
  { nats, ports, token }: { nats: NatsServer; ports: Ports; token: string },
): NodeJS.ProcessEnv {
  const common = {
    ...env,
    CADRE_NATS_URL: nats.url,
    CADRE_NATS_TOKEN: nats.token,
    CADRE_NATS_USER: '',
    CADRE_NATS_PASSWORD: '',
    CADRE_NATS_MONITOR_URL: '',
    CADRE_REPLICAS: '1',
    CADRE_DATA_DIR: state.path(name),
    CADRE_HIDDEN_PATHS: state.addedTo(env.CADRE_HIDDEN_PATHS),
    CADRE_AUDIT_KEY_FILE: env.CADRE_AUDIT_KEY_FILE || state.path('audit-key.pem'),
    CADRE_LOG_FILE: state.path('cadre.log'),
  };
  if (name !== 'gateway')
    return {
      ...common,
      CADRE_PORT: '0',
      CADRE_HOST: '',
      CADRE_TLS_CERT_FILE: '',
      CADRE_TLS_KEY_FILE: '',
    };
  return {
    ...common,
    CADRE_PORT: String(ports.port),
    CADRE_GRPC_PORT: String(ports.grpcPort),
    CADRE_ADMIN_TOKEN: token,
    CADRE_ADMIN_USER: localUser,
  };
}

function setAsideIfLarge(log: string): void {
  const size = statSync(log, { throwIfNoEntry: false })?.size ?? 0;
  if (size > LARGEST_LOG) renameSync(log, `${log}.1`);
}
