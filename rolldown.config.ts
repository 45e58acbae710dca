import { defineConfig } from 'rolldown';

export default defineConfig({
  input: { cadre: 'clients/cli/src/main.ts' },
  platform: 'node',
  tsconfig: 'tsconfig.json',
  transform: { target: 'node20.19' },
  external: (id) => !/^(\.|\/|\0|@cadre\/|@oxc-project\/)/.test(id),
  output: { dir: 'dist', cleanDir: true, sourcemap: true, keepNames: true },
});
