import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';

/** Where the server of a running `cadre up` listens. */
export interface LocalServer {
  url: string;
  grpc: string;
  workspace: string;
  pid: number;
  certificateFile?: string | undefined;
}

/** A workspace folder's `.cadre/`, which is private to the user and ignored by git. */
export class StateFolder {
  constructor(private readonly dir: string) {}

  path(...names: string[]): string {
    return join(this.dir, '.cadre', ...names);
  }

  /** A list of paths, as in a variable, with this folder in it. */
  addedTo(paths: string | undefined): string {
    return paths ? `${paths}${delimiter}${this.path()}` : this.path();
  }

  async create(): Promise<void> {
    await mkdir(this.path(), { recursive: true });
    await chmod(this.path(), 0o700);
    await writeFile(this.path('.gitignore'), '*\n');
  }

  token(): Promise<string | undefined> {
    return this.read('token');
  }

  /** The local user's token, which stays the same from one start to the next. */
  async ensureToken(): Promise<string> {
    const token = (await this.token()) || randomBytes(32).toString('base64url');
    await this.write('token', token);
    return token;
  }

  /** Undefined when no server runs, so that the token never goes to a port that has changed hands. */
  async server(): Promise<LocalServer | undefined> {
    const text = await this.read('server.json');
    const server = text ? (JSON.parse(text) as LocalServer) : undefined;
    return server && isAlive(server.pid) ? server : undefined;
  }

  async recordServer(server: LocalServer): Promise<void> {
    await this.write('server.json', JSON.stringify(server));
  }

  async forgetServer(): Promise<void> {
    await rm(this.path('server.json'), { force: true });
  }

  private async read(name: string): Promise<string | undefined> {
    const file = this.path(name);
    return existsSync(file) ? (await readFile(file, 'utf8')).trim() : undefined;
  }

  private async write(name: string, text: string): Promise<void> {
    await writePrivately(this.path(name), text);
  }
}

/** A reader sees the old text or the new, and no other user sees either. */
export async function writePrivately(file: string, text: string): Promise<void> {
  const draft = `${file}.${process.pid}`;
  await writeFile(draft, `${text}\n`, { mode: 0o600, flush: true });
  await rename(draft, file);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
