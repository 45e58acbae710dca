import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { TestRepository, writeFiles, type TestFiles } from '@cadre/testing';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { TestClient } from './client.js';

const PROJECT = resolve(import.meta.dirname, '../..');
export const CADRE = resolve(PROJECT, process.env.CADRE_TEST_BUILD ?? 'dist', 'cadre.js');
const AGENT = join(PROJECT, 'tests/fixtures/agent.mjs');

const USUAL_TEAM = { ceo: 'ceo', reviewer: 'code-reviewer', dev: 'engineer' };

/** A workspace folder in a scratch folder, used through the built CLI by the user `owner`. */
export class TestWorkspace {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-test-')));
  readonly dir = join(this.root, 'workspace');
  /** Agents see this folder, and so do the checks of a source that mounts it. */
  readonly signals = join(this.root, 'signals');
  readonly env: Record<string, string> = {
    CADRE_USER: 'owner',
    CADRE_URL: '',
    CADRE_TOKEN: '',
    CADRE_CONFIG_DIR: join(this.root, 'config'),
    NO_COLOR: '1',
  };

  constructor(private readonly program = CADRE) {}

  repository(name: string, files?: TestFiles, options?: { branch: string }) {
    return TestRepository.create(join(this.root, name), files, options);
  }

  /** Lets every agent go on that waits for this signal. */
  signal(name: string) {
    writeFiles(this.signals, { [name]: '' });
  }

  /** Writes `cadre.yaml`, and a card for each id and role of the team. */
  configure(settings: object, team: Record<string, string> = USUAL_TEAM) {
    const command = [process.execPath, AGENT, this.signals];
    const runtimes = {
      script: { type: 'command', command, env: ['AGENT_KEY'], mounts: [this.signals] },
    };
    mkdirSync(this.signals, { recursive: true });
    const cards = Object.entries(team).map(([id, role]) => [
      `team/${id}.md`,
      `---\nrole: ${role}\nruntime: script\n---\n`,
    ]);
    rmSync(join(this.dir, 'team'), { recursive: true, force: true });
    writeFiles(this.dir, {
      'cadre.yaml': stringify({ workspace: 'test', approvers: [], runtimes, ...settings }),
      ...Object.fromEntries(cards),
    });
  }

  run(args: string[], env: Record<string, string> = {}) {
    return execa(process.execPath, [this.program, ...args], {
      cwd: this.dir,
      env: { ...this.env, ...env },
      reject: false,
      stdin: 'ignore',
    });
  }

  /** The command's JSON. It must succeed, or stop only because it waits for a person. */
  async json(...args: string[]) {
    const { stdout, stderr, exitCode } = await this.run([...args, '--json']);
    if (exitCode !== 0 && exitCode !== 3)
      throw new Error(`cadre ${args[0]} exited with ${exitCode}: ${stderr}`);
    return JSON.parse(stdout);
  }

  async create(title: string, body: string, ...flags: string[]): Promise<string> {
    return (await this.json('issue', 'create', '--title', title, '--body', body, ...flags)).id;
  }

  /** The issue, once it is terminal or waits for a person. */
  async settled(id: string) {
    const { stdout, stderr } = await this.run(['issue', 'wait', id, '--json']);
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  async messages(
    chat: string,
    kind: string,
  ): Promise<{ text: string; issue: string; author: string }[]> {
    return (await this.json('chat', 'show', chat)).messages.filter(
      (message: { kind: string }) => message.kind === kind,
    );
  }

  /** Starts `cadre up` and waits for its one line. */
  async up() {
    const server = this.run(['up', '--port', '0', '--grpc-port', '0']);
    const line = await new Promise<string>((resolve, reject) => {
      server.stdout.once('data', (data) => resolve(String(data)));
      void server.then(({ stderr }) => reject(new Error(`cadre up ended: ${stderr}`)));
    });
    const [, url = '', grpc = ''] = /^ready (\S+) grpc (\S+)\n$/.exec(line) ?? [];
    const stop = async (signal: NodeJS.Signals = 'SIGTERM') => {
      server.kill(signal);
      return server;
    };
    const token = readFileSync(join(this.dir, '.cadre/token'), 'utf8').trim();
    return { url, grpc, token, api: new TestClient(grpc, token, 'test'), pid: server.pid, stop };
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export type Server = Awaited<ReturnType<TestWorkspace['up']>>;

/** `blocked rejected`, or `done`. */
export function standing({
  status,
  waiting,
}: {
  status: string;
  waiting?: { reason: string } | null;
}) {
  return waiting ? `${status} ${waiting.reason}` : status;
}

export const PATIENTLY = { timeout: 60_000, interval: 200 };
