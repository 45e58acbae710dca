import { setTimeout as sleep } from 'node:timers/promises';
import { collectDefaultMetrics, Registry, type Metric } from 'prom-client';

/** Well inside the ten seconds that Prometheus gives a scrape. */
const PATIENCE_MS = 4_000;

export interface Sample {
  /** For the parts of a histogram, which add `_bucket`, `_sum` or `_count` to its name. */
  readonly metricName?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly value: number;
}

/** A metric that is worked out from something which is read at each scrape. */
export interface Report<Reading> {
  readonly name: string;
  readonly help: string;
  readonly type: 'gauge' | 'counter' | 'histogram';
  readonly samples: (reading: Reading) => Sample[];
}

export function createRegistry(service: string): Registry {
  const registry = new Registry();
  registry.setDefaultLabels({ service });
  // The default samples the event loop a hundred times a second, which keeps an idle service busy.
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 200 });
  // Gauges named like counters, which Prometheus's own linter rejects.
  for (const what of ['handles', 'requests', 'resources'])
    registry.removeSingleMetric(`nodejs_active_${what}_total`);
  return registry;
}

/**
 * Reads once a scrape for all the reports. When that fails or is slow they have no samples, rather
 * than old ones, and the service's other metrics are served all the same.
 */
export function reportWhenScraped<Reading>(
  registry: Registry,
  read: () => Promise<Reading>,
  reports: readonly Report<Reading>[],
): void {
  let reading: Promise<Reading | undefined> | undefined;
  const readInTime = (): Promise<Reading | undefined> =>
    (reading ??= Promise.race([read(), sleep(PATIENCE_MS, undefined, { ref: false })])
      .catch(() => undefined)
      .finally(() => (reading = undefined)));
  for (const { samples, ...about } of reports) {
    const get = async (): Promise<object> => {
      const result = await readInTime();
      return { ...about, values: result === undefined ? [] : samples(result) };
    };
    // prom-client's own counters and histograms cannot be set, and a registry needs no more than this.
    registry.registerMetric({ name: about.name, get } as unknown as Metric);
  }
}

/** A gauge without labels, which is read at each scrape. */
export function gaugeWhenScraped(
  registry: Registry,
  { name, help }: { name: string; help: string },
  read: () => Promise<number>,
): void {
  reportWhenScraped(registry, read, [
    { name, help, type: 'gauge', samples: (value) => [{ value }] },
  ]);
}
