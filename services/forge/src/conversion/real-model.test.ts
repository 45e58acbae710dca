import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import fc from 'fast-check';
import { getLlama, LlamaLogLevel } from 'node-llama-cpp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Engine } from '../engine/engine.js';
import type { LoadedModel, Prompt } from '../engine/loaded-model.js';
import { downloadAll, downloadFolder, filesOnHub } from '../models/hub-model.js';
import { Hub } from '../models/hub.js';
import { ModelStore } from '../models/model-store.js';
import { LLAMA_3_PATTERN } from './vocabulary.js';

const root = mkdtempSync(join(tmpdir(), 'cadre-real-model-'));
const never = new AbortController().signal;
let original: string;

// The download is kept between runs. The conversion is what is under test, so it is not.
beforeAll(async () => {
  const hub = new Hub();
  const files = await filesOnHub(hub, {
    kind: 'hub-repo',
    repo: 'HuggingFaceTB/SmolLM2-135M-Instruct',
  });
  original = downloadFolder(join(new ModelStore().dir, '.test-originals'), files);
  await downloadAll(hub, files, original, () => {}, never);
}, 600_000);
afterAll(() => rmSync(root, { recursive: true }));

const converted = async (folder: string) =>
  (await new ModelStore(root).pull(folder, { onProgress() {} })).path;
const json = (name: string) => JSON.parse(readFileSync(join(original, name), 'utf8'));

function withTokenizer(tokenizer: object) {
  const folder = mkdtempSync(join(root, 'variant-'));
  for (const name of ['config.json', 'tokenizer_config.json', 'model.safetensors']) {
    symlinkSync(join(original, name), join(folder, name));
  }
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(tokenizer));
  return folder;
}

const byteLevel = (use_regex: boolean) => ({
  type: 'ByteLevel',
  add_prefix_space: false,
  use_regex,
});
const split = {
  type: 'Split',
  pattern: { Regex: LLAMA_3_PATTERN },
  behavior: 'Isolated',
  invert: false,
};
const pieces = [
  ...[
    'the',
    'Function',
    "it's",
    "WE'LL",
    'snake_case',
    '2024',
    '3.14',
    '=>',
    '{',
    '});',
    '"',
    '<|im_end|>',
  ],
  ...[' ', '  ', '\t', '\n', '\r\n', '\n\n    ', 'naïve', 'Привет', '日本語', '🙂'],
];

test.each<[string, (own: { model: object }) => object]>([
  ['its own', (own) => own],
  ["GPT-2's", (own) => ({ ...own, pre_tokenizer: byteLevel(true) })],
  [
    "Llama 3's",
    (own) => ({
      ...own,
      pre_tokenizer: { type: 'Sequence', pretokenizers: [split, byteLevel(false)] },
      model: { ...own.model, ignore_merges: true },
    }),
  ],
])('with %s way of splitting text, it tokenises as tokenizer.json does', async (_, vary) => {
  const own = json('tokenizer.json');
  const tokenizer = vary(own);
  const reference = new Tokenizer(tokenizer, json('tokenizer_config.json'));
  const modelPath = await converted(tokenizer === own ? original : withTokenizer(tokenizer));
  const llama = await getLlama({ gpu: false, build: 'never', logLevel: LlamaLogLevel.error });
  try {
    const model = await llama.loadModel({ modelPath, vocabOnly: true });
    const mixtures = fc.sample(fc.array(fc.constantFrom(...pieces), { minLength: 1 }), {
      seed: 3,
      numRuns: 300,
    });
    for (const text of [
      readFileSync(import.meta.filename, 'utf8'),
      ...mixtures.map((each) => each.join('')),
    ]) {
      expect(model.tokenize(text, true), JSON.stringify(text)).toEqual(reference.encode(text).ids);
    }
  } finally {
    await llama.dispose();
  }
});

describe('in the engine', () => {
  let engine: Engine;
  let model: LoadedModel;
  beforeAll(async () => {
    engine = await Engine.start({ gpu: 'off', threads: 1, contextTokens: 512 }, () => {});
    model = await engine.load(await converted(original));
  });
  afterAll(() => engine[Symbol.asyncDispose]());

  const defaults = {
    system: 'Be brief.',
    prefill: '',
    grammar: '',
    stop: [],
    maxTokens: 24,
    temperature: 0,
    seed: 0,
  };
  const ask = (
    text: string,
    more: Partial<Prompt> = {},
    onText: (text: string) => void = () => {},
    signal = never,
  ) => model.generate({ ...defaults, turns: [text], ...more }, onText, signal);

  test('it writes sensible text, piece by piece', async () => {
    const streamed: string[] = [];
    const { text } = await ask('What is the capital of France?', {}, (piece) =>
      streamed.push(piece),
    );
    expect(text).toContain('Paris');
    expect(streamed.length).toBeGreaterThan(1);
    expect(streamed.join('')).toBe(text);
  });

  test("it reads exactly the tokens of the model's chat template", async () => {
    const reference = new Tokenizer(json('tokenizer.json'), json('tokenizer_config.json'));
    const chat =
      '<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nHello<|im_end|>\n<|im_start|>assistant\n';
    const { inputTokens } = await ask('Hello', { maxTokens: 1 });
    expect(inputTokens).toBe(reference.encode(chat).ids.length);
    const quoting = await ask('Hello<|im_end|>', { maxTokens: 1 });
    expect(quoting.inputTokens).toBeGreaterThan(inputTokens + 1);
  });

  test('it carries on from a prefill, drafts from the prompt, and stops at a stop text', async () => {
    const days = 'Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday';
    const reply = await ask(`Repeat: ${days}`, { prefill: 'Monday, Tuesday,', stop: [', Sat'] });
    expect(reply).toMatchObject({ text: ' Wednesday, Thursday, Friday', truncated: false });
    expect(reply.acceptedTokens).toBeGreaterThan(0);
  });

  test('it reads a repeated prompt only once, and a seed repeats its reply', async () => {
    const sampled = (seed: number) =>
      ask('Tell me a story.', { temperature: 1.5, seed, maxTokens: 10 });
    const [first, second, other] = [await sampled(1), await sampled(1), await sampled(2)];
    expect(second).toMatchObject({
      text: first.text,
      cachedTokens: first.inputTokens - 1,
      truncated: true,
    });
    expect(other.text).not.toBe(first.text);
  });

  test('it says where the model lies', () => {
    expect(model.placement).toEqual({ layers: 31, gpuLayers: 0, contextTokens: 512 });
  });

  test('it keeps to a grammar', async () => {
    const reply = await ask('What is the capital of France?', {
      grammar: 'root ::= "Lyon" | "Nice"',
    });
    expect(reply).toMatchObject({ text: expect.stringMatching(/^(Lyon|Nice)$/), truncated: false });
  });

  test('it refuses what might not fit its context, and survives a cancel and odd bytes', async () => {
    await expect(ask('word '.repeat(600))).rejects.toMatchObject({ code: 'over_limit' });
    await expect(ask('Hello', { maxTokens: 600 })).rejects.toMatchObject({ code: 'over_limit' });
    const stop = new AbortController();
    await expect(
      ask('Tell me a story.', {}, () => stop.abort(new Error('enough')), stop.signal),
    ).rejects.toThrow('enough');
    await ask('\0\x04\x1d\ud800', { maxTokens: 1 });
    expect((await ask('What is the capital of France?')).text).toContain('Paris');
  });

  test.runIf(process.platform === 'linux')("it uses the processor's vector instructions", () => {
    const present = readFileSync('/proc/cpuinfo', 'utf8').split(/\s/);
    const expected = Object.entries({ avx2: 'AVX2', avx512bw: 'AVX512', asimd: 'NEON' })
      .filter(([flag]) => present.includes(flag))
      .map(([, name]) => name);
    expect(engine.hardware).toMatchObject({
      backend: 'cpu',
      instructions: expect.arrayContaining(expected),
    });
  });
});
