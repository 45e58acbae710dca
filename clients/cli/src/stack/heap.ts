import { setFlagsFromString } from 'node:v8';

/** On a machine with memory to spare, V8 would let garbage grow to four times the live heap. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=100');
}
