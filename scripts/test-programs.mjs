import { resolve } from 'node:path';
import { say, run, succeeds } from './programs.mjs';
import { remakeWhenStale } from './freshness.mjs';
import { installPackage } from './system-packages.mjs';

const FROM_THE_SYSTEM = ['chromium', 'prometheus'];
const FROM_CONDA_FORGE = [
  'etcd',
  'grpcurl',
  'kubernetes-client=1.34',
  'kubernetes-helm=4.2',
  'kubernetes-server=1.34',
];

/** Installs what the tests run beside Cadre: a browser, Prometheus, and the cluster's tools into `.tools`. */
export function installTestPrograms() {
  for (const program of FROM_THE_SYSTEM.filter((name) => !succeeds(name, '--version'))) {
    const remedy = installPackage(program);
    if (remedy) console.error(`${program} is missing, so some tests will fail. ${remedy}`);
  }
  const conda = ['micromamba', 'mamba', 'conda'].find((name) => succeeds(name, '--version'));
  if (!conda) {
    const needed = FROM_CONDA_FORGE.join(', ');
    console.error(`Some tests need these on PATH, or micromamba to fetch them: ${needed}`);
    return;
  }
  remakeWhenStale('.tools', ['scripts/test-programs.mjs'], () => {
    say('Installing Helm, Kubernetes, grpcurl and Node 24');
    const create = ['create', '-y', '--override-channels', '-c', 'conda-forge', '-p'];
    run(conda, ...create, resolve('.tools'), ...FROM_CONDA_FORGE);
    // Apart from the others, so that it is never on PATH by accident.
    run(conda, ...create, resolve('.tools/node-24'), 'nodejs=24');
  });
}
