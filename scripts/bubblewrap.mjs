import { succeeds } from './programs.mjs';
import { installPackage } from './system-packages.mjs';

/** Installs the Linux sandbox. */
export function installBubblewrap() {
  if (process.platform !== 'linux' || succeeds('bwrap', '--version')) return;
  const remedy = installPackage('bubblewrap');
  if (remedy) throw new Error(`agents run inside bubblewrap, which is missing. ${remedy}`);
}
