import { say, succeeds } from './programs.mjs';

const MANAGERS = [
  'apt-get install -y --no-install-recommends',
  'dnf install -y',
  'zypper --non-interactive install',
  'pacman -S --noconfirm',
  'apk add',
].map((command) => command.split(' '));

/**
 * Installs a program from the system's packages, where that needs no password. `packages` names
 * it for the managers that call it otherwise. Gives what a person must do, if it did not succeed.
 */
export function installPackage(name, packages = {}) {
  const manager = MANAGERS.find(([program]) => succeeds(program, '--version'));
  if (!manager) return `Install ${name} from your system's packages`;
  const install = [...manager, packages[manager[0]] ?? name];

  const isRoot = process.getuid() === 0;
  const asRoot = isRoot ? [] : ['sudo', '-n'];
  if (succeeds(...asRoot, 'true')) {
    say(`Installing ${name}`);
    if (succeeds(...asRoot, ...install)) return undefined;
    // A fresh Debian or Ubuntu image has no package lists yet.
    const refreshed = install[0] === 'apt-get' && succeeds(...asRoot, 'apt-get', 'update');
    if (refreshed && succeeds(...asRoot, ...install)) return undefined;
  }
  return `Run: ${isRoot ? '' : 'sudo '}${install.join(' ')}`;
}
