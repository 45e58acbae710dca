import { once } from 'node:events';
import { rename, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Peer } from '../relay/peer.js';
import { PodEnd, type PodEndOptions } from '../relay/pod-end.js';
import { listenOnLoopback } from '../step-server.js';
import { PORT_FILE, VOLUME } from './layout.js';
import { PodFiles } from './pod-files.js';

/** Claims the run and serves its worker. It ends by throwing why the worker is done or gone. */
export async function serveWorker(options: PodEndOptions): Promise<void> {
  const worker = new PodEnd(options);
  const files = worker.open('files');
  new Peer(files).near = new PodFiles();

  // The first to connect is the steps' container, since no step runs until it has.
  const server = createServer({ noDelay: true }, (socket) => {
    server.close();
    socket.on('error', () => undefined);
    const steps = worker.open('steps').on('error', (error) => files.destroy(error));
    socket.pipe(steps, { end: false }).pipe(socket);
  });
  const portFile = join(VOLUME, 'runner', PORT_FILE);
  const announce = async (): Promise<void> => {
    await writeFile(`${portFile}.draft`, String(await listenOnLoopback(server)));
    await rename(`${portFile}.draft`, portFile);
  };
  await Promise.all([once(files, 'close'), announce()]);
}
