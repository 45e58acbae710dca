import { defineConfig } from 'rolldown';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the benchmarks are bundled as the product is
import product from '../rolldown.config.js';

/** The benchmarks and the long runs, which go faster as bundles than under the test runner. */
export default defineConfig({
  ...product[0],
  input: {
    bench: 'tests/benchmarks/index.ts',
    'instant-cadre': 'tests/benchmarks/instant-cadre.ts',
    simulate: 'tests/simulation/main.ts',
    ordeal: 'tests/faults/main.ts',
  },
  plugins: [],
  // Inside the package, where the prompts are found, and as deep as `tests/support`.
  output: { dir: 'tests/dist', cleanDir: true, keepNames: true },
});
