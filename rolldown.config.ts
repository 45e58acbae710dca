import { chmod } from 'node:fs/promises';
import { defineConfig, type RolldownOptions } from 'rolldown';
import manifest from './package.json' with { type: 'json' };

// What every command or service loads. As a few files it starts sooner, and in less memory, than as hundreds.
const BUNDLED = [
  ...['@cadre', '@oxc-project', '@bufbuild/protobuf', '@connectrpc', 'commander'],
  ...['env-paths', 'ms', 'p-retry', 'pretty-ms', 'fast-string-width'],
  ...['@nestjs', 'reflect-metadata', 'rxjs', 'nats', 'prom-client', 'lru-cache', 'p-queue'],
  ...['execa', 'handlebars', 'yaml'],
];

const common = {
  platform: 'node',
  tsconfig: 'tsconfig.json',
  transform: { target: 'node20.19', define: { BUILT_VERSION: JSON.stringify(manifest.version) } },
  // Rules and contracts do nothing on import, so a command loads only those that it uses.
  treeshake: { moduleSideEffects: [{ test: /\/libs\/(domain|contracts)\//, sideEffects: false }] },
} satisfies RolldownOptions;

export default defineConfig([
  {
    ...common,
    // Set-up uses the second entry to fetch nats-server.
    input: { cadre: 'clients/cli/src/main.ts', 'nats-server': 'libs/nats-server/src/index.ts' },
    external: (id, importer) =>
      /^[@\w]/.test(id) &&
      importer?.includes('node_modules') === false &&
      !BUNDLED.some((name) => `${id}/`.startsWith(`${name}/`)),
    // Nest names adapters that it loads only when asked for them.
    onLog(level, log, handle) {
      if (log.code !== 'UNRESOLVED_IMPORT' || !log.id?.includes('/@nestjs/')) handle(level, log);
    },
    plugins: [
      { name: 'executable', writeBundle: ({ dir = 'dist' }) => chmod(`${dir}/cadre.js`, 0o755) },
    ],
    output: { dir: 'dist', cleanDir: true, sourcemap: true, keepNames: true },
  },
  {
    ...common,
    // What runs in a run's pod: one file that needs no packages.
    input: 'libs/sandbox/src/pod/main.ts',
    output: { dir: 'dist', entryFileNames: 'runner/runner.js', codeSplitting: false },
  },
]);
