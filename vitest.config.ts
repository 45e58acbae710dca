import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { tsconfigPaths: true },
  oxc: { target: 'node20.19' },
  test: {
    include: ['{libs,services,clients,tests,deploy}/**/*.test.ts'],
    exclude: ['**/fixtures/**', '**/node_modules/**'],
    env: {
      PATH: `${process.env.PATH ?? ''}:${import.meta.dirname}/.tools/bin`,
      // No test reads the developer's own `cadre login`.
      CADRE_CONFIG_DIR: `${import.meta.dirname}/.tools/no-login`,
    },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
