import { open, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '@cadre/domain';
import { z } from 'zod';
import { SAFE_NAME } from '../models/model-spec.js';
import { fromHalf } from './half-float.js';
import { parseModelFile, type ReadModelFile, unconvertible } from './model-files.js';

export const SHARD_INDEX = 'model.safetensors.index.json';

const WIDTH = { F32: 4, F16: 2, BF16: 2 };
const MAX_HEADER_BYTES = 100_000_000;

const shardIndex = z.object({ weight_map: z.record(z.string(), z.string().regex(SAFE_NAME)) });
const header = z
  .looseObject({})
  .transform((all) =>
    Object.fromEntries(Object.entries(all).filter(([key]) => key !== '__metadata__')),
  )
  .pipe(
    z.record(
      z.string(),
      z.object({
        dtype: z.enum(['F32', 'F16', 'BF16']),
        shape: z.array(z.int()),
        data_offsets: z.tuple([z.int().nonnegative(), z.int()]),
      }),
    ),
  );

export interface StoredTensor {
  readonly path: string;
  readonly position: number;
  readonly dtype: keyof typeof WIDTH;
  readonly shape: number[];
}

export async function weightFiles(read: ReadModelFile): Promise<string[]> {
  const index = await read(SHARD_INDEX);
  if (index === undefined) return ['model.safetensors'];
  return [...new Set(Object.values(parseModelFile(SHARD_INDEX, index, shardIndex).weight_map))];
}

/** Where each tensor lies, by name. */
export async function findTensors(
  folder: string,
  files: string[],
): Promise<Map<string, StoredTensor>> {
  const tensors = new Map<string, StoredTensor>();
  for (const file of files) {
    const path = join(folder, file);
    const { size } = await stat(path).catch(() =>
      Promise.reject(unconvertible(`it has no ${file}`)),
    );
    const length = Number(Buffer.from(await readBytes(path, 0, 8)).readBigUInt64LE());
    if (length > Math.min(size, MAX_HEADER_BYTES)) throw damaged(path);

    const text = Buffer.from(await readBytes(path, 8, length)).toString();
    for (const [name, entry] of Object.entries(parseModelFile(file, text, header))) {
      const {
        dtype,
        shape,
        data_offsets: [start, end],
      } = entry;
      if (8 + length + end > size || end - start !== sizeOf(shape) * WIDTH[dtype])
        throw damaged(path);
      tensors.set(name, { path, position: 8 + length + start, dtype, shape });
    }
  }
  return tensors;
}

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

let halves: Float32Array | undefined;

export async function readValues(
  tensor: StoredTensor,
  first: number,
  count: number,
): Promise<Float32Array> {
  const width = WIDTH[tensor.dtype];
  const bytes = await readBytes(tensor.path, tensor.position + first * width, count * width);
  if (tensor.dtype === 'F32') return new Float32Array(bytes);

  const narrow = new Uint16Array(bytes);
  const values = new Float32Array(count);
  if (tensor.dtype === 'BF16') {
    const bits = new Uint32Array(values.buffer);
    for (let i = 0; i < count; i++) bits[i] = (narrow[i] ?? 0) << 16;
  } else {
    halves ??= Float32Array.from({ length: 1 << 16 }, (_, bits) => fromHalf(bits));
    for (let i = 0; i < count; i++) values[i] = halves[narrow[i] ?? 0] ?? 0;
  }
  return values;
}

async function readBytes(path: string, position: number, length: number): Promise<ArrayBuffer> {
  const file = await open(path);
  const bytes = new Uint8Array(length);
  const { bytesRead } = await file.read(bytes, 0, length, position).finally(() => file.close());
  if (bytesRead < length) throw damaged(path);
  return bytes.buffer;
}

function damaged(path: string): Refusal {
  return new Refusal(
    'invalid',
    `${path} is cut short or is not a safetensors file: fetch it again`,
  );
}
