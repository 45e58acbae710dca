import { randomUUID } from 'node:crypto';
import { constants, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

/** The descriptors of a pipe's two ends. */
export interface Pipe {
  readonly reader: number;
  readonly writer: number;
}

/** Node cannot make a pipe without starting a process, so it makes several at a time. */
const AT_ONCE = 8;
const unused: Pipe[] = [];

/** A pipe that has no name, and that nobody has used. It has one for a moment, in `privateDir`. */
export async function takePipe(privateDir: string): Promise<Pipe> {
  const ready = unused.pop();
  if (ready) return ready;
  const names = Array.from({ length: AT_ONCE }, () => join(privateDir, `${randomUUID()}.pipe`));
  await execa('mkfifo', names, { stdio: 'ignore' });
  for (const name of names) {
    const reader = openSync(name, constants.O_RDONLY | constants.O_NONBLOCK);
    unused.push({ reader, writer: openSync(name, 'w') });
    rmSync(name);
  }
  return takePipe(privateDir);
}
