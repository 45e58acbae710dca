import { createWriteStream, existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { GGMLFileQuantizationType } from '@huggingface/gguf';
import { BLOCK, type Encoding, F32, Q4_0, Q8_0 } from './encodings.js';
import { ggufHeader, paddingAfter, type TensorEntry, uint32 } from './gguf-header.js';
import { interleaveHeads, isRedundant, type TensorRule } from './llama-layout.js';
import { describeModel } from './model-description.js';
import { type ReadModelFile, unconvertible } from './model-files.js';
import { findTensors, readValues, sizeOf, type StoredTensor, weightFiles } from './safetensors.js';

/** About how many numbers are in memory at once, whatever the model's size. */
const SLICE = 1 << 20;

const ENCODING_FOR = { norm: F32, embedding: Q8_0, weight: Q4_0 };

interface Planned extends TensorEntry {
  readonly rule: TensorRule;
  readonly stored: StoredTensor;
  readonly encoding: Encoding;
}

/** Writes a folder's safetensors model of the Llama layout as a GGUF file in Q4_0. */
export async function convertToGguf(
  folder: string,
  path: string,
  onProgress: (done: number, total: number) => void,
  signal: AbortSignal,
): Promise<void> {
  const read: ReadModelFile = async (name) => {
    const file = join(folder, name);
    return existsSync(file) ? new TextDecoder().decode(await readFile(file)) : undefined;
  };
  const { metadata, tensors: rules } = await describeModel(read);
  const tensors = plan(rules, await findTensors(folder, await weightFiles(read)));
  const total = tensors.reduce((sum, tensor) => sum + tensor.bytes, 0);
  const format = {
    'general.file_type': uint32(GGMLFileQuantizationType.Q4_0),
    'general.quantization_version': uint32(2),
  };

  async function* content(): AsyncGenerator<Uint8Array> {
    yield ggufHeader({ ...metadata, ...format }, tensors);
    let done = 0;
    for (const tensor of tensors) {
      for await (const bytes of encode(tensor)) {
        signal.throwIfAborted();
        yield bytes;
        onProgress((done += bytes.length), total);
      }
      yield paddingAfter(tensor.bytes);
    }
  }
  try {
    await pipeline(content, createWriteStream(path, { flush: true }));
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
}

function plan(rules: TensorRule[], found: Map<string, StoredTensor>): Planned[] {
  const known = new Set(rules.map((rule) => rule.from));
  const stray = [...found.keys()].find((name) => !known.has(name) && !isRedundant(name));
  if (stray !== undefined) throw unconvertible(`the Llama layout has no tensor ${stray}`);

  return rules.map((rule) => {
    const { from, to, shape, role } = rule;
    const stored = found.get(from);
    if (!stored) throw unconvertible(`it lacks the tensor ${from}`);
    if (stored.shape.join() !== shape.join()) {
      throw unconvertible(
        `${from} is ${stored.shape.join('x')}, but config.json implies ${shape.join('x')}`,
      );
    }
    const encoding = sizeOf(shape.slice(-1)) % BLOCK === 0 ? ENCODING_FOR[role] : F32;
    const bytes = sizeOf(shape) * encoding.bytesPerValue;
    return { name: to, shape, type: encoding.type, bytes, rule, stored, encoding };
  });
}

async function* encode({ rule, stored, encoding, shape }: Planned): AsyncGenerator<Uint8Array> {
  const columns = sizeOf(shape.slice(-1));
  const indivisible = columns * (rule.rowsPerHead ?? 1);
  const step = Math.ceil(SLICE / indivisible) * indivisible;
  const size = sizeOf(shape);
  for (let first = 0; first < size; first += step) {
    const values = await readValues(stored, first, Math.min(step, size - first));
    yield encoding.encode(
      rule.rowsPerHead ? interleaveHeads(values, columns, rule.rowsPerHead) : values,
    );
  }
}
