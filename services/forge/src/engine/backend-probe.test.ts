import { expect, test } from 'vitest';
import { probeBackend } from './backend-probe.js';

test('the probe runs its model on llama.cpp', async () => {
  expect(await probeBackend('cpu')).toBeUndefined();
});

// Asked for Metal on Linux, the library gives whatever else there is.
test.runIf(process.platform === 'linux')('no backend passes for another', async () => {
  expect(await probeBackend('metal')).toContain('no such device');
});

/** A stand-in for node-llama-cpp, whose process is killed after these last words. */
function library(devices: string[], lastWords = '') {
  const source = `export const getLlama = async ({ gpu }) => ({
    gpu,
    getGpuDeviceNames: async () => ${JSON.stringify(devices)},
    loadModel() {
      console.error(${JSON.stringify(`found 1 device\n${lastWords}\n  current device: 0`)});
      process.kill(process.pid, 'SIGKILL');
    },
  });`;
  return `data:text/javascript,${encodeURIComponent(source)}`;
}

test('a backend that loads and has no device is no GPU', async () => {
  expect(await probeBackend('vulkan', library([]))).toContain('no such device');
});

test.for([
  ['CUDA error: the provided PTX was compiled with an unsupported toolchain.', 'CUDA 13.1'],
  ['CUDA error: out of memory', /^out of memory$/],
  ['ggml.c:1: GGML_ASSERT(ok) failed', 'crashed on it (SIGKILL)'],
] as const)('a crash after "%s" is survived, and told in one line', async ([line, problem]) => {
  expect(await probeBackend('cuda', library(['H100'], line))).toMatch(problem);
});
