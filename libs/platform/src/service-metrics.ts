import { LOG_STREAM, openParked, type Bus } from '@cadre/bus';
import { Gauge, type Registry } from 'prom-client';
import type { Endpoints } from './endpoints.js';
import { gaugeWhenScraped } from './metrics.js';

export function reportReadiness(registry: Registry, endpoints: Endpoints): void {
  new Gauge({
    name: 'cadre_ready',
    help: '1 while this replica answers /readyz with 200.',
    registers: [registry],
    collect() {
      this.set(Number(endpoints.unmet.length === 0));
    },
  });
}

/** Replicas share their consumer and their parked commits, so these are asked of the bus. */
export function reportBacklog(registry: Registry, bus: Bus, service: string): void {
  gaugeWhenScraped(
    registry,
    { name: 'cadre_consumer_lag', help: 'Commits that this service has yet to finish with.' },
    async () => {
      const consumer = await bus.manager.consumers.info(LOG_STREAM, service);
      return consumer.num_pending + consumer.num_ack_pending;
    },
  );
  gaugeWhenScraped(
    registry,
    {
      name: 'cadre_commits_parked',
      help: 'Commits that are set aside, since their handler fails.',
    },
    () => countParked(bus, service),
  );
}

async function countParked(bus: Bus, service: string): Promise<number> {
  const parked = await openParked(bus);
  // Listing makes a consumer, which is work for a whole cluster.
  if ((await parked.status()).values === 0) return 0;
  const keys: string[] = [];
  for await (const key of await parked.keys(`${service}.*`)) keys.push(key);
  return keys.length;
}
