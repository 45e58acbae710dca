import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkRuntime } from '@cadre/agents';
import { installHint, type Workspace } from '@cadre/config';
import {
  type Config,
  Delivery,
  type Plain,
  type Runtime,
  SandboxMode,
  type Source,
} from '@cadre/contracts';
import { hostOf, messageOf, Refusal, unknownName } from '@cadre/domain';
import { ModelStore } from '@cadre/forge';
import { Mirrors, removeFolder, type SourceAddress } from '@cadre/git';
import { findNatsServer } from '@cadre/nats-server';
import { LocalSandbox, probeSandbox, type StepResult } from '@cadre/sandbox';
import { execa } from 'execa';
import prettyBytes from 'pretty-bytes';
import { EXIT } from '../exit-status.js';
import { LiveOutput } from '../follow/live-output.js';
import type { Session } from '../session.js';
import { count } from '../terminal/layout.js';
import { type Finding, findingsView } from '../views/findings.js';
import { modelsOf } from './model.js';

/** Says what it found. One that throws has failed, and its message holds the remedy. */
type Examination = () => Promise<string | { note: string }>;

const IN_THE_CLUSTER = { note: 'runs in a Job on Kubernetes, so it is not tried from here' };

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

  const scratch = await mkdtemp(join(tmpdir(), 'cadre-doctor-'));
  const mirrors = new Mirrors(join(scratch, 'mirrors'));
  try {
    for (const each of config?.runtimes ?? []) {
      if (config && each.kind.case !== 'forge')
        await examine(`runtime ${each.name}`, () => runtime(session, config, each, scratch));
    }
    for (const { name, members } of config?.actions ?? []) {
      const detail = 'nobody may ask for it; name its members, or run: cadre team hire deployer';
      if (members.length === 0) findings.push({ name: `action ${name}`, status: 'note', detail });
    }
    for (const each of config?.sources ?? []) {
      const source = { ...each, host: hostOf(each, config?.hosts ?? []) };
      await examine(`source ${source.name}`, async () => {
        const mirror = await mirrors.open(source);
        return `${mirror.branch} at ${(await mirror.tip()).slice(0, 10)}`;
      });
      if (source.host) await examine(`delivery ${source.name}`, () => delivery(mirrors, source));
      if (config && source.name === sourceName) {
        await examine(`check ${source.name}`, () =>
          rehearse(session, { config, source, mirrors, scratch }),
        );
      }
    }
  } finally {
    await removeFolder(scratch);
  }

  session.terminal.show(findingsView, findings);
  if (findings.some(({ status }) => status === 'failed')) session.exitStatus = EXIT.failed;
}

async function versionOf(program: string, remedy: string): Promise<string> {
  const { stdout, failed } = await execa(program, ['--version'], { reject: false });
  if (failed) throw new Error(`${program} does not run; ${remedy}`);
  return stdout.replace(/^\D*/, '');
}

async function sandbox(config: Plain<Config> | undefined): ReturnType<Examination> {
  if (config?.sandbox === SandboxMode.NONE) return { note: 'off: agents run with your rights' };
  if (config?.sandbox === SandboxMode.KUBERNETES) return IN_THE_CLUSTER;
  const problem = await probeSandbox();
  if (problem) throw new Error(problem);
  return 'starts';
}

async function model(spec: string): ReturnType<Examination> {
  const { name, ready, downloadBytes } = await new ModelStore().resolve(spec);
  if (ready) return name;
  return { note: `${name} needs ${prettyBytes(downloadBytes)} more; run: cadre model pull` };
}

// The gateway reads the workspace through the bus, so an answer shows that both work.
async function server(session: Session): ReturnType<Examination> {
  if (!session.env.CADRE_URL && !(await session.state.server())) {
    return { note: 'not running, nor is the bus; run: cadre up' };
  }
  const { user, paused } = await (await session.api()).workspaces.getWorkspace({});
  return paused
    ? { note: 'paused; run: cadre resume' }
    : `answers through the bus, and knows you as ${user}`;
}

async function runtime(
  { state }: Session,
  config: Plain<Config>,
  wanted: Plain<Runtime>,
  scratch: string,
): ReturnType<Examination> {
  if (config.sandbox === SandboxMode.KUBERNETES) return IN_THE_CLUSTER;
  await using job = await new LocalSandbox({
    dir: join(scratch, 'sandbox'),
    hidden: [state.path()],
  }).open({
    mode: config.sandbox,
    workspace: 'doctor',
    signal: new AbortController().signal,
    onOutput: () => undefined,
  });
  const { detail, fault } = await checkRuntime(wanted, job);
  if (!fault) return detail;
  const install = wanted.kind.case === 'acp' && installHint(wanted.kind.value.profile);
  const remedy = {
    variables: 'export that where Cadre runs, or change the name in cadre.yaml',
    program: install
      ? `run: ${install}`
      : 'install it on PATH, or mend command and mounts in cadre.yaml',
    handshake: 'check its key, and its command and network in cadre.yaml',
  }[fault];
  throw new Error(`${detail}; ${remedy}`);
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

interface Rehearsal {
  config: Plain<Config>;
  source: Plain<Source>;
  mirrors: Mirrors;
  scratch: string;
}

/** Runs a source's set-up and check on its tip, as a run would. */
async function rehearse(
  { terminal, state }: Session,
  { config, source, mirrors, scratch }: Rehearsal,
): ReturnType<Examination> {
  if (config.sandbox === SandboxMode.KUBERNETES) return IN_THE_CLUSTER;
  const mirror = await mirrors.open(source);
  const output = new LiveOutput(terminal, false);
  await using job = await new LocalSandbox({
    dir: join(scratch, 'sandbox'),
    hidden: [state.path()],
  }).open({
    mode: config.sandbox,
    workspace: 'doctor',
    checkout: { source, mirror, commit: await mirror.tip() },
    signal: new AbortController().signal,
    onOutput: (text) => output.add({ issue: source.name, text }),
  });
  const mustPass = (key: 'setup' | 'check', result: StepResult | undefined): void => {
    output.flush();
    if (!result || (result.ending === 'exited' && result.exitCode === 0)) return;
    const how =
      result.ending === 'exited'
        ? `exited with ${result.exitCode}`
        : result.ending.replace('_', ' ');
    throw new Error(`\`${source[key]}\` ${how}; mend the source, or \`${key}\` in cadre.yaml`);
  };

  mustPass('setup', await job.setUp(config.setupTimeoutMs));
  if (!source.check) return { note: 'none, so changes are unchecked; add `check` to cadre.yaml' };
  const command = ['/bin/sh', '-c', source.check];
  mustPass(
    'check',
    await job.run({ command, network: source.checkNetwork, timeoutMs: config.checkTimeoutMs }),
  );
  return `\`${source.check}\` passes`;
}
