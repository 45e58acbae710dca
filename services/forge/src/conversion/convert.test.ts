import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type TestFiles, writeFiles } from '@cadre/testing';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { convertToGguf } from './convert.js';
import { Q4_0, Q8_0 } from './encodings.js';
import { fromHalf, toHalf } from './half-float.js';
import {
  safetensors,
  TINY_CONFIG,
  TINY_TOKENIZER,
  tinyModel,
  tinyShardedModel,
  tinyTensors,
} from './tiny-model.test-support.js';

const root = mkdtempSync(join(tmpdir(), 'cadre-convert-'));
afterAll(() => rmSync(root, { recursive: true }));

function convert(files: TestFiles, onProgress = () => {}, signal = new AbortController().signal) {
  const folder = mkdtempSync(join(root, 'model-'));
  writeFiles(folder, Object.fromEntries(Object.entries(files).filter(([, content]) => content)));
  const path = join(folder, 'out.gguf');
  return {
    path,
    bytes: convertToGguf(folder, path, onProgress, signal).then(() => readFileSync(path)),
  };
}

describe('a model', () => {
  test('becomes a GGUF file with each tensor in its encoding', async () => {
    const { path, bytes } = convert(tinyModel());
    await bytes;
    const { metadata, tensorInfos } = await gguf(path, { allowLocalFile: true });
    const tensors = Object.fromEntries(
      tensorInfos.map(({ name, dtype, shape }) => [name, [dtype, ...shape]]),
    );
    expect(metadata).toMatchObject({
      'llama.attention.head_count_kv': 2,
      'tokenizer.ggml.tokens': ['<end>', 'a', 'b', 'ab'],
      'tokenizer.ggml.merges': ['a b'],
    });
    expect(tensors).toMatchObject({
      'output.weight': [GGMLQuantizationType.Q8_0, 32n, 4n],
      'blk.0.attn_k.weight': [GGMLQuantizationType.Q4_0, 32n, 16n],
      'output_norm.weight': [GGMLQuantizationType.F32, 32n],
    });
  });

  const half = (values: Float32Array) => Uint16Array.from(values, toHalf).buffer;
  const brain = (values: Float32Array) =>
    Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16).buffer;
  test.each([
    ['in shards', tinyShardedModel()],
    ['in F16', { ...tinyModel(), 'model.safetensors': safetensors(tinyTensors(), 'F16', half) }],
    ['in BF16', { ...tinyModel(), 'model.safetensors': safetensors(tinyTensors(), 'BF16', brain) }],
    ['with a BOM', { ...tinyModel(), 'config.json': `\uFEFF${JSON.stringify(TINY_CONFIG)}` }],
  ])('saved %s gives the same file', async (_, files) => {
    expect(await convert(files).bytes).toEqual(await convert(tinyModel()).bytes);
  });

  const config = (change: object) => ({
    'config.json': JSON.stringify({ ...TINY_CONFIG, ...change }),
  });
  const tokenizer = (change: object) => ({
    'tokenizer.json': JSON.stringify({ ...TINY_TOKENIZER, ...change }),
  });
  const weights = (change: object) => ({
    'model.safetensors': safetensors({ ...tinyTensors(), ...change }),
  });
  const bias = { shape: [32], values: new Float32Array(32) };
  test.each([
    [config({ model_type: 'qwen2' }), 'model_type in config.json'],
    [config({ rope_scaling: { rope_type: 'llama3' } }), 'rope_scaling'],
    [config({ num_hidden_layers: 2 }), 'lacks the tensor model.layers.1'],
    [config({ intermediate_size: 96 }), 'config.json implies 96x32'],
    [config({ vocab_size: 3 }), "more than the model's 3 tokens"],
    [tokenizer({ model: { ...TINY_TOKENIZER.model, byte_fallback: true } }), 'SentencePiece'],
    [tokenizer({ pre_tokenizer: { type: 'Metaspace' } }), 'pre_tokenizer'],
    [tokenizer({ normalizer: { type: 'NFC' } }), 'normalizer'],
    [{ 'tokenizer_config.json': '{"eos_token":"<end>"}' }, 'no chat template'],
    [{ 'tokenizer.json': undefined }, 'no tokenizer.json'],
    [{ 'config.json': '{' }, 'not JSON'],
    [
      weights({ 'model.layers.0.self_attn.q_proj.bias': bias }),
      'no tensor model.layers.0.self_attn.q_proj.bias',
    ],
    [{ 'model.safetensors': safetensors(tinyTensors(), 'I32') }, 'dtype'],
    [{ 'model.safetensors': safetensors(tinyTensors()).subarray(0, -1) }, 'cut short'],
    [
      { 'model.safetensors': 'version https://git-lfs.github.com/spec/v1' },
      'not a safetensors file',
    ],
  ])('that cannot be converted rightly is refused (%#)', async (change, cause) => {
    const { path, bytes } = convert({ ...tinyModel(), ...change });
    await expect(bytes).rejects.toMatchObject({
      code: 'invalid',
      message: expect.stringContaining(cause),
    });
    expect(existsSync(path)).toBe(false);
  });

  test('leaves no file when it is cancelled half-way', async () => {
    const stop = new AbortController();
    const { path, bytes } = convert(
      tinyModel(),
      () => stop.abort(new Error('enough')),
      stop.signal,
    );
    await expect(bytes).rejects.toThrow('enough');
    expect(existsSync(path)).toBe(false);
  });
});

describe('numbers', () => {
  test('every finite half survives the round trip', () => {
    const finite = Array.from({ length: 1 << 16 }, (_, bits) => bits).filter(
      (bits) => (bits & 0x7c00) !== 0x7c00,
    );
    expect(finite.filter((bits) => toHalf(fromHalf(bits)) !== bits)).toEqual([]);
    expect([1, -2, 65504, 2 ** -24, 1e9].map(toHalf)).toEqual([0x3c00, 0xc000, 0x7bff, 1, 0x7c00]);
  });

  const nibble = (bytes: Buffer, at: number) =>
    ((bytes[2 + (at % 16)]! >> (at < 16 ? 0 : 4)) & 15) - 8;
  test.each([
    ['Q4_0', Q4_0, 8, nibble],
    ['Q8_0', Q8_0, 127, (bytes: Buffer, at: number) => bytes.readInt8(2 + at)],
  ])('%s keeps each within one step', (_, encoding, steps, levelAt) => {
    const block = fc.array(fc.integer({ min: -2000, max: 2000 }), { minLength: 32, maxLength: 32 });
    fc.assert(
      fc.property(block, (integers) => {
        const values = Float32Array.from(integers, (value) => value / 100);
        const bytes = Buffer.from(encoding.encode(values));
        const step = Math.max(...values.map(Math.abs)) / steps;
        const scale = fromHalf(bytes.readUInt16LE());
        return values.every(
          (value, at) => Math.abs(levelAt(bytes, at) * scale - value) <= step * 1.01,
        );
      }),
      { seed: 1 },
    );
  });
});
