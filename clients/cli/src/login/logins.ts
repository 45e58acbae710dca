import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '@cadre/domain';
import envPaths from 'env-paths';
import { writePrivately } from '../state-folder.js';

export interface Credentials {
  idToken: string;
  /** When to get a new ID token, by this machine's clock. */
  renewAt: number;
  refreshToken?: string | undefined;
}

/** What `cadre login` keeps for one server. */
export interface Login extends Credentials {
  address: string;
  issuer: string;
  clientId: string;
  /** For commands that name none, outside a workspace folder. */
  workspace?: string | undefined;
}

const LOCK_PATIENCE_MS = 45_000;

/** The user's logins, newest first, in a file that only they can read. */
export class Logins {
  private readonly dir: string;
  private readonly file: string;

  constructor(env: NodeJS.ProcessEnv) {
    this.dir = env.CADRE_CONFIG_DIR || envPaths('cadre', { suffix: '' }).config;
    this.file = join(this.dir, 'logins.json');
  }

  /** With no address, the newest. */
  async find(address: string | undefined): Promise<Login | undefined> {
    return (await this.all()).find((login) => !address || login.address === address);
  }

  async add(login: Login): Promise<void> {
    await this.change((all) => [login, ...all.filter(({ address }) => address !== login.address)]);
  }

  async remove(login: Login): Promise<void> {
    await this.change((all) => all.filter(({ address }) => address !== login.address));
  }

  async bearerOf(login: Login): Promise<string> {
    const isFresh = ({ renewAt }: Login): boolean => Date.now() < renewAt;
    if (isFresh(login)) return login.idToken;
    const { renew } = await import('./provider-client.js');
    const renewed = async (each: Login): Promise<Login> =>
      each.address === login.address && !isFresh(each) ? { ...each, ...(await renew(each)) } : each;
    const all = await this.change((before) => Promise.all(before.map(renewed)));
    return (all.find(({ address }) => address === login.address) ?? login).idToken;
  }

  private async all(): Promise<Login[]> {
    if (!existsSync(this.file)) return [];
    const text = await readFile(this.file, 'utf8');
    try {
      return JSON.parse(text) as Login[];
    } catch {
      throw new Refusal('invalid', `${this.file} is damaged; remove it, and run: cadre login`);
    }
  }

  /** Commands take turns, since a provider ends a login whose refresh token is used twice. */
  private async change(edit: (all: Login[]) => Login[] | Promise<Login[]>): Promise<Login[]> {
    await mkdir(this.dir, { recursive: true, mode: 0o700 });
    const { lockFile } = await import('@cadre/nats-server');
    const lock = await lockFile(`${this.file}.lock`, LOCK_PATIENCE_MS);
    if (!lock) throw new Refusal('unavailable', `another cadre command holds ${this.file}`);
    try {
      const all = await edit(await this.all());
      await writePrivately(this.file, JSON.stringify(all, null, 2));
      return all;
    } finally {
      lock.release();
    }
  }
}
