import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { writes } from '../support/scripts.js';

/** A copy that outlives the test, so that what the examples install is there the next time. */
const COPY = '.tools/examples';
const readme = readFileSync('clients/examples/README.md', 'utf8');

rmSync(join(COPY, 'proto'), { recursive: true, force: true });
for (const path of ['proto', 'clients/examples'])
  cpSync(path, join(COPY, path), { recursive: true });

/** The README's lines for each language, with an issue that the scripted agent can follow. */
export const examples = [...readme.matchAll(/^## (\w+)\n\n```sh\n([^]+?)```/gm)].map(
  ([, language, lines]) => ({
    language,
    run: (env: Record<string, string>) =>
      execa('sh', ['-ec', lines!.replace('"It says teh."', '"$BODY"')], {
        cwd: join(COPY, 'clients/examples'),
        env: { ...env, BODY: writes({ 'README.md': 'It says the.\n' }) },
      }),
  }),
);
