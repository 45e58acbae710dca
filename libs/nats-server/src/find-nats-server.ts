import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { messageOf, Refusal } from '@cadre/domain';
import envPaths from 'env-paths';
import { execa } from 'execa';
import { lockFile } from './file-lock.js';
import { unpackRelease } from './release-archive.js';

export const NATS_VERSION = '2.15.3';
// Earlier releases have faults in conditional publishing.
const OLDEST_VERSION = '2.14.5';
const GO_MODULE = `github.com/nats-io/nats-server/v2@v${NATS_VERSION}`;
const INSTALL_PATIENCE_MS = 15 * 60_000;

type Progress = (message: string) => void;

/** The nats-server to run: the one on PATH if it is new enough, else the pinned one. */
export async function findNatsServer(onProgress: Progress = () => undefined): Promise<string> {
  if (await isUsable('nats-server')) return 'nats-server';

  const cache = process.env.CADRE_CACHE_DIR || envPaths('cadre', { suffix: '' }).cache;
  const folder = resolve(cache, `nats-server-${NATS_VERSION}`);
  const program = join(folder, 'nats-server');
  if (existsSync(program)) return program;

  await mkdir(folder, { recursive: true });
  const lock = await lockFile(join(folder, 'install.lock'), INSTALL_PATIENCE_MS);
  if (!lock) throw new Refusal('unavailable', `another process is still installing ${program}`);
  try {
    if (!existsSync(program)) await install(folder, onProgress);
  } finally {
    lock.release();
  }
  return program;
}

async function isUsable(program: string): Promise<boolean> {
  const { stdout, failed } = await execa(program, ['--version'], { reject: false });
  const version = failed ? undefined : /v(\d+\.\d+\.\d+)/.exec(stdout)?.[1];
  return !!version && version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) >= 0;
}

async function install(folder: string, onProgress: Progress): Promise<void> {
  const staging = join(folder, 'staging');
  const staged = join(staging, 'nats-server');
  await rm(staging, { recursive: true, force: true });
  await mkdir(staging);
  try {
    if (!(await buildWithGo(staging, onProgress))) {
      onProgress(`Downloading nats-server ${NATS_VERSION}`);
      await unpackRelease(NATS_VERSION, staging);
    }
    if (!(await isUsable(staged))) throw new Error('it does not run on this machine');
    await rename(staged, join(folder, 'nats-server'));
  } catch (error) {
    const remedy = `with a current Go, run: GOBIN='${folder}' go install ${GO_MODULE}`;
    throw new Refusal('unavailable', `cannot install nats-server (${messageOf(error)}); ${remedy}`);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** False where Go is missing, or too old to build it. */
async function buildWithGo(folder: string, onProgress: Progress): Promise<boolean> {
  if ((await execa('go', ['version'], { reject: false })).failed) return false;
  onProgress(`Building nats-server ${NATS_VERSION} with Go`);
  const env = { GOBIN: folder, CGO_ENABLED: '0' };
  return !(await execa('go', ['install', GO_MODULE], { cwd: folder, env, reject: false })).failed;
}
