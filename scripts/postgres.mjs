import { existsSync, readdirSync } from 'node:fs';
import { succeeds } from './programs.mjs';
import { installPackage } from './system-packages.mjs';

/** Debian and Homebrew keep the server off PATH, in a folder for each version. */
const VERSIONED = ['/usr/lib/postgresql', '/opt/homebrew/opt', '/usr/local/opt'];

/** Installs PostgreSQL for the tests. Without it they leave its part out, except in CI. */
export function installPostgres() {
  const hasServer = (folder) =>
    readdirSync(folder).some((name) => existsSync(`${folder}/${name}/bin/initdb`));
  if (VERSIONED.filter(existsSync).some(hasServer) || succeeds('initdb', '--version')) return;
  const remedy =
    process.platform === 'darwin'
      ? 'Run: brew install postgresql'
      : installPackage('postgresql', { dnf: 'postgresql-server', zypper: 'postgresql-server' });
  if (remedy) console.error(`PostgreSQL is missing, so the tests on it cannot run. ${remedy}`);
}
