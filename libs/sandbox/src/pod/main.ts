import { fileURLToPath } from 'node:url';
import { messageOf } from '@cadre/domain';
import { install } from './install.js';
import { serveWorker } from './runner.js';
import { hostSteps } from './step-host.js';

/** The three containers of a run's pod. */
async function main([part, url = '', patienceMs]: string[]): Promise<void> {
  const { CADRE_RUN_TOKEN: token = '', CADRE_POD: pod = '' } = process.env;
  if (part === 'install') return install(fileURLToPath(import.meta.url));
  if (part === 'serve') return serveWorker({ url, token, pod, patienceMs: Number(patienceMs) });
  if (part === 'steps') return hostSteps();
  throw new Error("Cadre's runner is started by a worker, in the pod of a run");
}

main(process.argv.slice(2)).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exit(1);
  },
);
