import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

const LARGEST_NURSERY = 48 * 1024 * 1024;

/** Given memory to spare, V8 would let garbage grow to four times the live heap, and its nursery to 128 MB. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=80');
  // Once Node runs, the nursery's limit is fixed, but its growth can still be stopped.
  new PerformanceObserver(() => {
    const nursery = getHeapSpaceStatistics().find(({ space_name: name }) => name === 'new_space');
    const isLarge = (nursery?.space_size ?? 0) >= LARGEST_NURSERY;
    setFlagsFromString(`--semi-space-growth-factor=${isLarge ? 1 : 2}`);
  }).observe({ entryTypes: ['gc'] });
}
