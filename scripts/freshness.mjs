import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// npm writes this last, so an interrupted install never looks current.
const INSTALLED = 'node_modules/.package-lock.json';

export function packagesAreCurrent() {
  if (!existsSync(INSTALLED)) return false;
  const installed = JSON.parse(readFileSync(INSTALLED, 'utf8')).packages;
  const locked = JSON.parse(readFileSync('package-lock.json', 'utf8')).packages;
  return Object.entries(locked).every(([path, { version, optional, devOptional }]) =>
    installed[path] ? installed[path].version === version : path === '' || optional || devOptional,
  );
}

/** Calls `make` unless the folder `output` was made from exactly these inputs. */
export function remakeWhenStale(output, inputs, make) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(filesIn)) hash.update(`${file}\0`).update(readFileSync(file));
  const digest = hash.digest('hex');

  const stamp = join(output, '.inputs');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  make();
  writeFileSync(stamp, digest);
}

function filesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .filter((name) => !/^(\..*|node_modules|fixtures|.*\.test\.ts)$/.test(name))
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}
