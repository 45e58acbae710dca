import { spawnSync } from 'node:child_process';

/** Set-up speaks on standard error, so that `npm start -- --json` prints only JSON. */
export function say(step) {
  console.error(`${step}…`);
}

export function succeeds(program, ...args) {
  return spawnSync(program, args, { stdio: 'ignore' }).status === 0;
}

/** Runs a program, and shows its output only if it fails. */
export function run(program, ...args) {
  const result = spawnSync(program, args, { encoding: 'utf8', maxBuffer: Infinity });
  if (result.status === 0) return;
  console.error(result.error ? result.error.message : result.stdout + result.stderr);
  throw new Error(`\`${[program, ...args].join(' ')}\` did not succeed`);
}
