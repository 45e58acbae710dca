import { spawnSync } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@cadre/domain';

/** A lock that the kernel frees when its last holder ends, however it ends. */
export interface FileLock {
  /** A child that inherits this descriptor holds the lock too. */
  readonly fd: number;
  release(): void;
}

const OPEN_OR_CREATE = constants.O_RDWR | constants.O_CREAT;
const MACOS_O_EXLOCK = 0x20;

/** Takes the lock, or returns undefined when another still holds it after `patienceMs`. */
export async function lockFile(path: string, patienceMs = 0): Promise<FileLock | undefined> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const fd = process.platform === 'darwin' ? openLocked(path) : openAndLock(path);
    if (fd !== undefined) return { fd, release: () => closeSync(fd) };
    if (Date.now() >= deadline) return undefined;
    await sleep(100);
  }
}

function openLocked(path: string): number | undefined {
  try {
    return openSync(path, OPEN_OR_CREATE | constants.O_NONBLOCK | MACOS_O_EXLOCK, 0o600);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return undefined;
    throw error;
  }
}

// Node has no flock(2). The lock belongs to the open file, so it stays after flock(1) exits.
function openAndLock(path: string): number | undefined {
  const fd = openSync(path, OPEN_OR_CREATE, 0o600);
  const flock = spawnSync('flock', ['-n', '3'], { stdio: ['ignore', 'ignore', 'pipe', fd] });
  if (flock.status === 0) return fd;
  closeSync(fd);
  if (flock.status === 1) return undefined;
  const cause = flock.error ? 'flock is missing; install util-linux' : String(flock.stderr).trim();
  throw new Refusal('unavailable', `cannot lock ${path}: ${cause}`);
}
