import { readdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { blockedParent, type Checkout, entryAt, joinRecords, onDisk } from '@cadre/git';
import { type RawPath, rawPath } from '@cadre/git';
import { execa } from 'execa';
import { readInside, writeInside } from './checkout-files.js';
import type { Isolation } from './isolation.js';
import type { HomeFiles, JobFiles } from './job-site.js';
import { removeLogins } from './logins.js';
import { Redactor } from './redactor.js';
import { setupInputs } from './setup-inputs.js';
import type { Slot } from './slots.js';

const MAX_HOME_BYTES = 32 * 1024 * 1024;
const MAX_HOME_ENTRIES = 2_000;

export interface JobFolders extends Pick<Slot, 'dir' | 'work' | 'home' | 'checkout'> {
  readonly cache: string;
  /** The folders in `dir` that belong to a set-up's result as a whole. */
  readonly setUpFolders: readonly string[];
  readonly enclose: Isolation['enclose'];
}

/** A job's files, on the machine where this runs. */
export class SlotFiles implements JobFiles {
  constructor(protected folders: JobFolders) {}

  readFile(path: string): Promise<string | undefined> {
    return readInside(this.folders.work, path);
  }

  writeFile(path: string, content: string | undefined): Promise<void> {
    return writeInside(this.folders.work, path, content);
  }

  writeHomeFile(path: string, content: string | Uint8Array | undefined): Promise<void> {
    return writeInside(this.folders.home, path, content);
  }

  async readHome(folders: readonly string[]): Promise<HomeFiles | undefined> {
    const { home } = this.folders;
    const files = new Map<string, Uint8Array>();
    const paths: string[] = [];
    for (const folder of folders)
      if ((await blockedParent(home, rawPath(folder))) === undefined) paths.push(folder);
    let bytes = 0;
    for (const path of paths) {
      const entry = await entryAt(home, rawPath(path));
      if (entry?.isDirectory())
        for (const name of await readdir(join(home, path))) paths.push(`${path}/${name}`);
      bytes += entry?.isFile() ? entry.size : 0;
      if (bytes > MAX_HOME_BYTES || paths.length > MAX_HOME_ENTRIES) return undefined;
      if (entry?.isFile()) files.set(path, await readFile(join(home, path)));
    }
    return files;
  }

  snapshot(): Promise<string> {
    return this.checkout.snapshot();
  }

  peek(): Promise<string> {
    const { dir, enclose } = this.folders;
    return this.checkout.peek(enclose([dir, dirname(this.checkout.objectsDir)]));
  }

  restore(tree: string): Promise<void> {
    return this.checkout.restore(tree);
  }

  setupInputs(command: string, tree: string): Promise<string[]> {
    return setupInputs(command, tree, this.checkout, this.folders.work);
  }

  async removeLogins(secrets: readonly string[]): Promise<void> {
    const redactor = new Redactor();
    for (const secret of secrets) redactor.add(secret);
    await removeLogins(this.folders.home, redactor);
    await removeLogins(this.folders.cache, redactor, 2);
  }

  markSetUp(): Promise<RawPath[]> {
    return this.checkout.markSetUp();
  }

  async packSetUp(written: readonly RawPath[], archive: Writable): Promise<void> {
    const { dir, work, setUpFolders } = this.folders;
    const present = [...setUpFolders];
    for (const path of written) {
      if (await blockedParent(work, path)) continue;
      if (await entryAt(work, path)) present.push(`work/${path}`);
    }
    const input = joinRecords(present);
    const tar = execa('tar', ['-cf', '-', '--null', '-T', '-'], { ...tarOptions(dir), input });
    await Promise.all([tar, pipeline(tar.stdout, archive)]);
  }

  async unpackSetUp(written: readonly RawPath[], archive: Readable): Promise<boolean> {
    const { dir, work } = this.folders;
    // Extracting through a link in the checkout would write outside it.
    for (const path of written) if (await blockedParent(work, path)) return false;
    for (const path of written) await rm(onDisk(work, path), { recursive: true, force: true });
    const tar = execa('tar', ['-xf', '-'], tarOptions(dir));
    // tar may be done before the archive's padding ends, and tells of every other failure itself.
    pipeline(archive, tar.stdin).catch(() => undefined);
    await tar;
    return true;
  }

  private get checkout(): Checkout {
    if (this.folders.checkout) return this.folders.checkout;
    throw new Error('the job has no checkout');
  }
}

function tarOptions(cwd: string): {
  cwd: string;
  env: NodeJS.ProcessEnv;
  extendEnv: false;
  buffer: { stdout: false };
} {
  return { cwd, env: { PATH: process.env.PATH }, extendEnv: false, buffer: { stdout: false } };
}
