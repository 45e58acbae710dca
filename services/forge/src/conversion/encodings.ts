import { GGMLQuantizationType } from '@huggingface/gguf';
import { toHalf } from './half-float.js';

/** A way to store numbers in a GGUF file. */
export interface Encoding {
  readonly type: GGMLQuantizationType;
  readonly bytesPerValue: number;
  encode(values: Float32Array): Uint8Array;
}

/** How many numbers share one scale. */
export const BLOCK = 32;

export const F32: Encoding = {
  type: GGMLQuantizationType.F32,
  bytesPerValue: 4,
  encode: (values) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
};

/** A scale, then a signed byte for each number. */
export const Q8_0: Encoding = {
  type: GGMLQuantizationType.Q8_0,
  bytesPerValue: (2 + BLOCK) / BLOCK,
  encode(values) {
    const bytes = Buffer.alloc(values.length * this.bytesPerValue);
    for (let start = 0, at = 0; start < values.length; start += BLOCK) {
      const scale = Math.abs(extreme(values, start)) / 127;
      const inverse = scale && 1 / scale;
      at = bytes.writeUInt16LE(toHalf(scale), at);
      for (let i = start; i < start + BLOCK; i++)
        bytes[at++] = Math.round((values[i] ?? 0) * inverse);
    }
    return bytes;
  },
};

/** A scale, then four bits for each number: the block's first half low, its second half high. */
export const Q4_0: Encoding = {
  type: GGMLQuantizationType.Q4_0,
  bytesPerValue: (2 + BLOCK / 2) / BLOCK,
  encode(values) {
    const bytes = Buffer.alloc(values.length * this.bytesPerValue);
    for (let start = 0, at = 0; start < values.length; start += BLOCK) {
      const scale = extreme(values, start) / -8;
      const inverse = scale && 1 / scale;
      at = bytes.writeUInt16LE(toHalf(scale), at);
      for (let i = start; i < start + BLOCK / 2; i++) {
        const low = Math.min(15, ((values[i] ?? 0) * inverse + 8.5) | 0);
        const high = Math.min(15, ((values[i + BLOCK / 2] ?? 0) * inverse + 8.5) | 0);
        bytes[at++] = low | (high << 4);
      }
    }
    return bytes;
  },
};

/** The block's number that is furthest from zero. */
function extreme(values: Float32Array, start: number): number {
  let found = 0;
  for (let i = start; i < start + BLOCK; i++) {
    const value = values[i] ?? 0;
    if (Math.abs(value) > Math.abs(found)) found = value;
  }
  return found;
}
