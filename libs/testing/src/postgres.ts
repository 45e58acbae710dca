import { execFileSync, spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { freePort } from './nats-cluster.js';

/** Debian and Homebrew keep the server off PATH, in a folder for each version. */
const VERSIONED = ['/usr/lib/postgresql', '/opt/homebrew/opt', '/usr/local/opt'];

/** Whether the tests on PostgreSQL run. In CI they do even without it, and fail. */
export function testsPostgres(): boolean {
  return findPrograms() !== undefined || Boolean(process.env.CI);
}

/** A real PostgreSQL server on loopback, in a scratch folder. */
export class TestPostgres {
  private readonly dir = mkdtempSync(join(tmpdir(), 'cadre-postgres-'));
  private readonly password = randomBytes(16).toString('hex');
  private readonly asOwner: SpawnOptions = { cwd: this.dir, ...unprivilegedUser() };
  private server?: { process: ChildProcess; exited: Promise<unknown> };
  private databases = 0;

  private constructor(
    private readonly programs: string,
    private readonly port: number,
  ) {}

  static async start(): Promise<TestPostgres> {
    const programs = findPrograms();
    if (!programs) throw new Error('PostgreSQL is not installed: `npm test` says how to get it');
    const postgres = new TestPostgres(programs, await freePort());
    postgres.initialise();
    await postgres.resume();
    return postgres;
  }

  /** The URL of a new, empty database. */
  newDatabase(): string {
    const name = `test_${++this.databases}`;
    this.sql(this.urlOf('postgres'), `create database ${name}`);
    return this.urlOf(name);
  }

  /** Runs a statement, and gives its rows as text. */
  sql(url: string, statement: string): string {
    const { port, pathname } = new URL(url);
    const where = ['-h', '127.0.0.1', '-p', port, '-U', 'cadre', '-d', pathname.slice(1)];
    return execFileSync(join(this.programs, 'psql'), [...where, '-XAtc', statement], {
      env: { PGPASSWORD: this.password },
      encoding: 'utf8',
    }).trim();
  }

  /** Ends the server with no time to say goodbye. */
  async crash(): Promise<void> {
    this.server?.process.kill('SIGQUIT');
    await this.server?.exited;
  }

  async resume(): Promise<void> {
    const settings = ['-h', '127.0.0.1', '-p', String(this.port), '-k', '', '-F'];
    const child = spawn(join(this.programs, 'postgres'), ['-D', 'data', ...settings], {
      ...this.asOwner,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const exited = once(child, 'exit');
    this.server = { process: child, exited };
    await new Promise<void>((resolve, reject) => {
      let last = '';
      createInterface(child.stderr).on('line', (line) => {
        if ((last = line).includes('ready to accept connections')) resolve();
      });
      exited.then(() => reject(new Error(`PostgreSQL did not start: ${last}`)), reject);
    });
  }

  async stop(): Promise<void> {
    await this.crash();
    rmSync(this.dir, { recursive: true, force: true });
  }

  private initialise(): void {
    const { uid, gid } = this.asOwner;
    if (uid !== undefined && gid !== undefined) chownSync(this.dir, uid, gid);
    writeFileSync(join(this.dir, 'password'), this.password, { mode: 0o644 });
    const access = ['-U', 'cadre', '--pwfile', 'password', '--auth', 'scram-sha-256'];
    execFileSync(
      join(this.programs, 'initdb'),
      ['-D', 'data', ...access, '--encoding', 'UTF8', '--locale', 'C', '--no-sync'],
      { ...this.asOwner, stdio: 'pipe' },
    );
  }

  private urlOf(database: string): string {
    return `postgres://cadre:${this.password}@127.0.0.1:${this.port}/${database}`;
  }
}

function findPrograms(): string | undefined {
  const versions = VERSIONED.filter(existsSync).flatMap((folder) =>
    readdirSync(folder).map((name) => join(folder, name, 'bin')),
  );
  return [...versions.reverse(), ...(process.env.PATH ?? '').split(delimiter)].find((folder) =>
    ['initdb', 'postgres', 'psql'].every((program) => existsSync(join(folder, program))),
  );
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}
