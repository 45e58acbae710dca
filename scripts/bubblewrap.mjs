import { say, succeeds } from './programs.mjs';

const INSTALL_COMMANDS = [
  'apt-get install -y bubblewrap',
  'dnf install -y bubblewrap',
  'zypper --non-interactive install bubblewrap',
  'pacman -S --noconfirm bubblewrap',
  'apk add bubblewrap',
].map((command) => command.split(' '));

/** Installs the Linux sandbox from the system's packages, where that needs no password. */
export function installBubblewrap() {
  if (process.platform !== 'linux' || succeeds('bwrap', '--version')) return;

  const missing = 'agents run inside bubblewrap, which is missing';
  const install = INSTALL_COMMANDS.find(([manager]) => succeeds(manager, '--version'));
  if (!install) throw new Error(`${missing}: install it from your system's packages`);

  const isRoot = process.getuid() === 0;
  const asRoot = isRoot ? [] : ['sudo', '-n'];
  if (succeeds(...asRoot, 'true')) {
    say('Installing bubblewrap');
    if (succeeds(...asRoot, ...install)) return;
    // A fresh Debian or Ubuntu image has no package lists yet.
    const refreshed = install[0] === 'apt-get' && succeeds(...asRoot, 'apt-get', 'update');
    if (refreshed && succeeds(...asRoot, ...install)) return;
  }
  throw new Error(`${missing}. Run: ${isRoot ? '' : 'sudo '}${install.join(' ')}`);
}
