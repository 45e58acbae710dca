import react from '@vitejs/plugin-react';
import { defaultClientConditions, defineConfig } from 'vite';
import { compression } from 'vite-plugin-compression2';

export default defineConfig({
  logLevel: 'warn',
  plugins: [react(), compression({ algorithms: ['gzip'], threshold: 1024 })],
  // The Markdown parser's browser build decodes entities with `innerHTML`, which the policy forbids.
  resolve: { tsconfigPaths: true, conditions: ['worker', ...defaultClientConditions] },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // The first versions with `light-dark()`.
    target: ['chrome123', 'firefox120', 'safari17.5'],
    // The content security policy allows no `data:` address.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      // The console uses a few of the rules, and must not carry the others or their libraries.
      treeshake: {
        moduleSideEffects: [
          {
            test: /\/libs\/(domain|contracts)\/|\/(picomatch|yaml|smol-toml)\//,
            sideEffects: false,
          },
        ],
      },
    },
  },
});
