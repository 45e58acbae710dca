import { chmod, copyFile, mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { copied, SHARED, VOLUME } from './layout.js';

/** Makes the job's folders, and copies in all that starts steps in an image with no Cadre in it. */
export async function install(script: string): Promise<void> {
  for (const { subPath } of SHARED) await mkdir(join(VOLUME, subPath), { recursive: true });
  const copy = join(VOLUME, 'runner');
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  const libraries = sharedObjects.filter((path) => path.startsWith('/'));
  const loader = libraries.find((path) => basename(path).startsWith('ld-'));
  if (!loader) throw new Error('the runner image needs a dynamically linked Node.js');

  await mkdir(join(copy, 'lib'));
  await Promise.all([
    ...libraries.map((path) => copyFile(path, join(copy, 'lib', basename(path)))),
    copyFile(process.execPath, join(copy, 'lib/node')),
    copyFile('/bin/sh', join(copy, 'lib/sh')),
    copyFile(script, join(copy, 'runner.mjs')),
    copyFile(loader, join(copy, 'loader')),
    writeFile(join(copy, 'node'), `#!/bin/sh\nexec ${copied('node').join(' ')} "$@"\n`, {
      mode: 0o555,
    }),
  ]);
  // Linux lets no process of the same user trace, or look into, a program that it cannot read.
  await chmod(join(copy, 'loader'), 0o111);
}
