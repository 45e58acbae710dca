import {
  type GGMLQuantizationType,
  type GGUFTypedMetadata,
  GGUFValueType,
  serializeGgufMetadata,
} from '@huggingface/gguf';

interface Value {
  readonly type: GGUFValueType;
  readonly subType?: GGUFValueType;
  readonly value: string | number | boolean | string[] | number[];
}

export type Metadata = Readonly<Record<string, Value>>;

const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32, UINT64 } = GGUFValueType;

export const text = (value: string): Value => ({ type: STRING, value });
export const flag = (value: boolean): Value => ({ type: BOOL, value });
export const uint32 = (value: number): Value => ({ type: UINT32, value });
export const float32 = (value: number): Value => ({ type: FLOAT32, value });
export const texts = (value: string[]): Value => ({ type: ARRAY, subType: STRING, value });
export const int32s = (value: number[]): Value => ({ type: ARRAY, subType: INT32, value });

export interface TensorEntry {
  readonly name: string;
  /** Outermost dimension first. */
  readonly shape: readonly number[];
  readonly type: GGMLQuantizationType;
  readonly bytes: number;
}

const ALIGNMENT = 32;

/** The zeros that follow the header and each tensor. */
export function paddingAfter(bytes: number): Buffer {
  return Buffer.alloc((ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT);
}

/** All of a GGUF file that comes before the first tensor's data. */
export function ggufHeader(metadata: Metadata, tensors: TensorEntry[]): Buffer {
  const counts = {
    version: { type: UINT32, value: 3 },
    tensor_count: { type: UINT64, value: BigInt(tensors.length) },
  };
  const all = { ...counts, ...metadata } as GGUFTypedMetadata;
  const parts = [serializeGgufMetadata(all, { alignment: 1 })];

  let offset = 0;
  for (const { name, shape, type, bytes } of tensors) {
    const dimensions = shape.toReversed().map((size) => unsigned(8, size));
    parts.push(unsigned(8, Buffer.byteLength(name)), Buffer.from(name));
    parts.push(unsigned(4, shape.length), ...dimensions, unsigned(4, type), unsigned(8, offset));
    offset += bytes + paddingAfter(bytes).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, paddingAfter(header.length)]);
}

function unsigned(width: 4 | 8, value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes.subarray(0, width);
}
