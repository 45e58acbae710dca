import { say, run, succeeds } from './programs.mjs';
import { remakeWhenStale } from './freshness.mjs';
import { installPackage } from './system-packages.mjs';

const FROM_CONDA_FORGE = [
  'etcd',
  'grpcurl',
  'kubernetes-client=1.34',
  'kubernetes-helm=4.2',
  'kubernetes-server=1.34',
  'prometheus',
];

/** Installs what the tests run beside Cadre: a browser, and the cluster's tools into `.tools`. */
export function installTestPrograms() {
  if (!succeeds('chromium', '--version')) {
    const remedy = installPackage('chromium');
    if (remedy) console.error(`Chromium is missing, so the console's tests will fail. ${remedy}`);
  }
  const conda = ['micromamba', 'mamba', 'conda'].find((name) => succeeds(name, '--version'));
  if (!conda) {
    const needed = FROM_CONDA_FORGE.join(', ');
    console.error(`Some tests need these on PATH, or micromamba to fetch them: ${needed}`);
    return;
  }
  remakeWhenStale('.tools', ['scripts/test-programs.mjs'], () => {
    say('Installing Helm, Kubernetes, Prometheus and grpcurl');
    const from = ['--override-channels', '-c', 'conda-forge'];
    run(conda, 'create', '-y', '-p', `${process.cwd()}/.tools`, ...from, ...FROM_CONDA_FORGE);
  });
}
