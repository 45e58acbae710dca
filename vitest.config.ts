import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { tsconfigPaths: true },
  oxc: { target: 'node20.19' },
  test: {
    include: ['{libs,services,clients,tests}/**/*.test.ts'],
    exclude: ['**/fixtures/**', '**/node_modules/**'],
    env: { PATH: `${process.env.PATH ?? ''}:${import.meta.dirname}/.tools/bin` },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
