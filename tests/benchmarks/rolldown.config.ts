import { defineConfig } from 'rolldown';

export default defineConfig({
  input: 'tests/benchmarks/index.ts',
  platform: 'node',
  tsconfig: 'tsconfig.json',
  transform: { target: 'node20.19' },
  external: (id) => /^(?!@cadre\/|@oxc-project\/|tests\/)[@\w]/.test(id),
  // As deep as `tests/support`, so that paths relative to a module still lead to the project.
  output: { dir: 'node_modules/.bench', cleanDir: true },
});
