import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The runner goes by a file's size, but those that start the whole product are what take long. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      ['/tests/', '/tests/install/'].filter((part) => moduleId.includes(part)).length;
    return (await super.sort(files)).sort((a, b) => rank(b) - rank(a));
  }
}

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
    // Much of a test's time is spent waiting for the processes that it starts.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    sequence: { sequencer: SlowestFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
