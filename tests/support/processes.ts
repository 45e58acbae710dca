import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { ServiceName } from '@cadre/domain';
import { execa } from 'execa';
import { CADRE } from './workspace.js';

export const ADMIN_TOKEN = 'a-token-for-these-tests';

/** Runs `cadre serve` in a folder of its own, and waits for the log line that says it is ready. */
export async function serve(
  name: ServiceName,
  folder: string,
  nats: { url: string; token: string },
  more: Record<string, string> = {},
) {
  mkdirSync(folder, { recursive: true });
  const env = {
    CADRE_NATS_URL: nats.url,
    CADRE_NATS_TOKEN: nats.token,
    CADRE_DATA_DIR: join(folder, 'data'),
    CADRE_ADMIN_TOKEN: ADMIN_TOKEN,
    CADRE_ADMIN_USER: 'owner',
    ...more,
  };
  const child = execa(process.execPath, [CADRE, 'serve', name], {
    cwd: folder,
    env,
    reject: false,
  });
  const logs: { level: string; msg: string; service: string; url: string; grpc: string }[] = [];
  const ready = await new Promise<(typeof logs)[number]>((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      logs.push(JSON.parse(line));
      if (logs.at(-1)?.msg === 'ready') resolve(logs.at(-1)!);
    });
    void child.then(({ stderr }) => reject(new Error(`${name} ended: ${stderr}`)));
  });
  const stop = async (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return child;
  };
  return { name, logs, url: ready.url, grpc: ready.grpc, stop };
}

export type Served = Awaited<ReturnType<typeof serve>>;

/** Whether any process on this machine has the text in its command line. */
export function isRunning(text: string) {
  return execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).includes(text);
}
