import { defineConfig } from 'rolldown';
import benchmarks from './benchmarks/rolldown.config.js';

/** The long runs, which go faster as bundles than under the test runner. */
export default defineConfig({
  ...benchmarks,
  input: { simulate: 'tests/simulation/main.ts', ordeal: 'tests/faults/main.ts' },
  // Inside the package, where the prompts are found, and as deep as `tests/support`.
  output: { dir: 'tests/dist', cleanDir: true },
});
