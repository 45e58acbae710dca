import { setFlagsFromString } from 'node:v8';

/** Given memory to spare, V8 would let garbage grow to four times the live heap, and its nursery to 128 MB. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=60');
  setFlagsFromString('--semi-space-growth-factor=1');
}
