import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Workspace } from '@cadre/config';
import { type Config, Delivery, type Plain, SandboxMode, type Source } from '@cadre/contracts';
import { hostOf, messageOf, Refusal, unknownName } from '@cadre/domain';
import { ModelStore } from '@cadre/forge';
import { Mirrors, removeFolder, type SourceAddress } from '@cadre/git';
import { findNatsServer } from '@cadre/nats-server';
import { probeSandbox } from '@cadre/sandbox';
import { execa } from 'execa';
import prettyBytes from 'pretty-bytes';
import { EXIT } from '../exit-status.js';
import type { Session } from '../session.js';
import { count } from '../terminal/layout.js';
import { type Finding, findingsView } from '../views/findings.js';
import { modelsOf } from './model.js';
import { Rehearsal } from './rehearsal.js';

type Found = string | { note: string };

/** One that throws has failed, and its message holds the remedy. */
type Examination = () => Found | Promise<Found>;

const IN_THE_CLUSTER = { note: 'runs in a Job on Kubernetes, so it is not tried from here' };
const NOBODY_MAY_ASK = {
  note: 'nobody may ask for it; name its members, or run: cadre team hire deployer',
};

export async function doctor(session: Session, sourceName: string | undefined): Promise<void> {
  const findings: Finding[] = [];
  const examine = async (name: string, examination: Examination): Promise<void> => {
    session.terminal.status(`Checking ${name}…`);
    try {
      const found = await examination();
      const isOk = typeof found === 'string';
      findings.push({ name, status: isOk ? 'ok' : 'note', detail: isOk ? found : found.note });
    } catch (error) {
      findings.push({ name, status: 'failed', detail: messageOf(error) });
    }
  };

  const folder: Partial<Workspace> = {};
  await examine('config', async () => {
    if (!session.hasConfig && sourceName === undefined)
      return { note: 'none here; run: cadre init REPO' };
    const { name, config } = Object.assign(folder, await session.folder());
    return `${name}: ${count(config.sources.length, 'source')}, ${count(config.members.length, 'member')}`;
  });
  const { config } = folder;
  const names = config?.sources.map(({ name }) => name) ?? [];
  if (config && sourceName !== undefined && !names.includes(sourceName)) {
    throw new Refusal('invalid', unknownName('source', sourceName, names));
  }

  await examine('git', () => versionOf('git', 'install it from git-scm.com/downloads'));
  await examine('nats-server', async () => versionOf(await findNatsServer(), 'run: npm run setup'));
  await examine('sandbox', () => sandbox(config));
  for (const spec of config ? modelsOf(config) : ['']) await examine('model', () => model(spec));
  await examine('server', () => server(session));

  if (config) await examineConfig(session, config, sourceName, examine);

  session.terminal.show(findingsView, findings);
  if (findings.some(({ status }) => status === 'failed')) session.exitStatus = EXIT.failed;
}

async function examineConfig(
  session: Session,
  config: Plain<Config>,
  sourceToRehearse: string | undefined,
  examine: (name: string, examination: Examination) => Promise<void>,
): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'cadre-doctor-'));
  const mirrors = new Mirrors(join(scratch, 'mirrors'));
  const rehearsal = new Rehearsal(session, config, join(scratch, 'sandbox'));
  const rehearse = (name: string, examination: Examination): Promise<void> =>
    examine(name, config.sandbox === SandboxMode.KUBERNETES ? () => IN_THE_CLUSTER : examination);
  try {
    for (const runtime of config.runtimes.filter(({ kind }) => kind.case !== 'forge'))
      await rehearse(`runtime ${runtime.name}`, () => rehearsal.runtime(runtime));
    for (const { name } of config.actions.filter(({ members }) => members.length === 0))
      await examine(`action ${name}`, () => NOBODY_MAY_ASK);
    for (const each of config.sources) {
      const source = { ...each, host: hostOf(each, config.hosts) };
      await examine(`source ${source.name}`, async () => {
        const mirror = await mirrors.open(source);
        return `${mirror.branch} at ${(await mirror.tip()).slice(0, 10)}`;
      });
      if (source.host) await examine(`delivery ${source.name}`, () => delivery(mirrors, source));
      if (source.name === sourceToRehearse) {
        await rehearse(`check ${source.name}`, async () =>
          rehearsal.source(source, await mirrors.open(source)),
        );
      }
    }
  } finally {
    await removeFolder(scratch);
  }
}

async function versionOf(program: string, remedy: string): Promise<string> {
  const { stdout, failed } = await execa(program, ['--version'], { reject: false });
  if (failed) throw new Error(`${program} does not run; ${remedy}`);
  return stdout.replace(/^\D*/, '');
}

async function sandbox(config: Plain<Config> | undefined): Promise<Found> {
  if (config?.sandbox === SandboxMode.NONE) return { note: 'off: agents run with your rights' };
  if (config?.sandbox === SandboxMode.KUBERNETES) return IN_THE_CLUSTER;
  const problem = await probeSandbox();
  if (problem) throw new Error(problem);
  return 'starts';
}

async function model(spec: string): Promise<Found> {
  const { name, ready, downloadBytes } = await new ModelStore().resolve(spec);
  if (ready) return name;
  return { note: `${name} needs ${prettyBytes(downloadBytes)} more; run: cadre model pull` };
}

// The gateway reads the workspace through the bus, so an answer shows that both work.
async function server(session: Session): Promise<Found> {
  if (!session.env.CADRE_URL && !(await session.state.server())) {
    return { note: 'not running, nor is the bus; run: cadre up' };
  }
  const { user, paused } = await (await session.api()).workspaces.getWorkspace({});
  return paused
    ? { note: 'paused; run: cadre resume' }
    : `answers through the bus, and knows you as ${user}`;
}

/** Tries the host's credential as the integrator would use it, and changes nothing. */
async function delivery(mirrors: Mirrors, source: Plain<Source> & SourceAddress): Promise<string> {
  const tip = await (await mirrors.open(source)).tip();
  const push = await (await mirrors.sideBranch(source, 'cadre/doctor')).rehearse(tip);
  if (push.kind === 'refused') throw new Error(push.reason);
  if (source.delivery !== Delivery.PULL_REQUEST) return 'may push';
  await (await mirrors.hosts.pullRequests(source, new AbortController().signal)).probe(tip);
  return 'may push, and read pull requests and checks';
}
