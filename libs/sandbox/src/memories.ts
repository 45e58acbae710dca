import { hash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { JobFiles } from './job-site.js';
import type { Redactor } from './redactor.js';

interface Memory {
  readonly note: string;
  /** Base64, by path in the home. */
  readonly files: Record<string, string>;
}

const MAX_KEPT = 200;
const MAX_AGE_MS = 7 * 24 * 3_600_000;

/** What agents keep of their sessions between runs. Losing one only means a fresh start. */
export class Memories {
  constructor(
    private readonly dir: string,
    private readonly workspace: string,
  ) {}

  async save(
    key: string,
    note: string,
    job: JobFiles,
    folders: readonly string[],
    secrets: Redactor,
  ): Promise<void> {
    try {
      const found = await job.readHome(folders);
      if (!found) return;
      const files: Memory['files'] = {};
      for (const [path, bytes] of found) {
        const content = Buffer.from(bytes);
        if (!secrets.findsSecretIn(content)) files[path] = content.toString('base64');
      }
      await mkdir(this.dir, { recursive: true });
      const draft = join(this.dir, randomUUID());
      await writeFile(draft, JSON.stringify({ note, files } satisfies Memory), { mode: 0o600 });
      await rename(draft, this.fileOf(key));
      await this.evict();
    } catch {
      // The next run starts afresh.
    }
  }

  /** Taken away, so that a session that goes wrong is not tried again. */
  async take(key: string, job: JobFiles): Promise<string | undefined> {
    const taken = join(this.dir, randomUUID());
    try {
      await rename(this.fileOf(key), taken);
      const { note, files } = JSON.parse(await readFile(taken, 'utf8')) as Memory;
      for (const [path, content] of Object.entries(files))
        await job.writeHomeFile(path, Buffer.from(content, 'base64'));
      return note;
    } catch {
      return undefined;
    } finally {
      await rm(taken, { force: true });
    }
  }

  private fileOf(key: string): string {
    return join(this.dir, hash('sha256', JSON.stringify([this.workspace, key])));
  }

  private async evict(): Promise<void> {
    const paths = (await readdir(this.dir)).map((name) => join(this.dir, name));
    const files = await Promise.all(
      paths.map(async (path) => ({ path, age: Date.now() - (await stat(path)).mtimeMs })),
    );
    const stale = files
      .sort((a, b) => a.age - b.age)
      .filter(({ age }, at) => at >= MAX_KEPT || age > MAX_AGE_MS);
    await Promise.all(stale.map(({ path }) => rm(path, { force: true })));
  }
}
