// Sets up whatever is missing. It runs before anything is installed, so it imports only Node.
import { rmSync, symlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { installBubblewrap } from './bubblewrap.mjs';
import { packagesAreCurrent, remakeWhenStale } from './freshness.mjs';
import { installPostgres } from './postgres.mjs';
import { run, say, succeeds } from './programs.mjs';
import { installTestPrograms } from './test-programs.mjs';

const OLDEST_NODE = '20.19';
// No package needs its install script, and this one's own would start set-up again.
const FOR_BUILDING = ['--include=dev', '--include=optional', '--ignore-scripts', '--global=false'];

function checkMachine() {
  if (process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) < 0) {
    const found = `this is ${process.versions.node}`;
    throw new Error(`Cadre needs Node ${OLDEST_NODE} or later, and ${found}: see nodejs.org`);
  }
  if (process.platform === 'win32') {
    throw new Error('Cadre runs on Linux and macOS. On Windows, use WSL: wsl --install');
  }
  if (!succeeds('git', '--version')) {
    throw new Error('Cadre needs git, and none is on PATH: see git-scm.com/downloads');
  }
}

async function setUp() {
  checkMachine();
  process.chdir(fileURLToPath(new URL('..', import.meta.url)));

  if (!packagesAreCurrent()) {
    say('Installing packages');
    run('npm', 'ci', ...FOR_BUILDING, '--loglevel=error');
  }
  remakeWhenStale('libs/contracts/src/gen', ['proto', 'buf.gen.yaml', 'package-lock.json'], () => {
    say('Generating code from proto/');
    run('npm', 'run', '--silent', 'generate');
  });
  const settings = ['rolldown.config.ts', 'tsconfig.base.json', 'package-lock.json'];
  remakeWhenStale('dist', ['clients', 'libs', 'services', ...settings], () => {
    say('Building');
    run('npm', 'run', '--silent', 'build');
  });
  // `npm pack` and an install from git need only the build.
  if (process.argv.includes('--build')) return;
  rmSync('node_modules/.bin/cadre', { force: true });
  symlinkSync('../../dist/cadre.js', 'node_modules/.bin/cadre');

  const { findNatsServer } = await import('../dist/nats-server.js');
  await findNatsServer(say);
  installBubblewrap();
  if (!process.argv.includes('--tests')) return;
  installPostgres();
  installTestPrograms();
}

setUp().catch((error) => {
  console.error(`Set-up failed: ${error.message}`);
  process.exitCode = 1;
});
