import { collectDefaultMetrics, Registry } from 'prom-client';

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
