import type { ServiceName } from '@cadre/domain';
import { type RunningService, settingsFromEnv, startService } from '@cadre/platform';
import { ForgeProcess } from './forge-process.js';
import { loadService } from './services.js';
import { inTime } from './shutdown.js';

/** Services that start and stop together. All but the Forge run in this process. */
export class ServiceGroup {
  readonly running = new Map<ServiceName, RunningService>();
  private readonly forge: ForgeProcess;

  constructor(
    private readonly variables: (name: ServiceName) => NodeJS.ProcessEnv,
    forgeLog: string,
  ) {
    this.forge = new ForgeProcess(variables('forge'), forgeLog);
  }

  /** Even on a failure it waits for all, so that none is still starting when they are stopped. */
  async start(names: readonly ServiceName[]): Promise<void> {
    const starts = names.map((name) => this.startOne(name));
    await Promise.allSettled(starts);
    await Promise.all(starts);
  }

  async stop(): Promise<void> {
    const services = [this.forge, ...this.running.values()];
    await inTime(Promise.allSettled(services.map((service) => service.stop())));
  }

  private async startOne(name: ServiceName): Promise<void> {
    if (name === 'forge') return this.forge.start();
    const variables = this.variables(name);
    // With port 0, the address for links is known only once the gateway listens.
    variables.CADRE_PUBLIC_URL ||= this.running.get('gateway')?.url;
    const settings = settingsFromEnv(variables);
    this.running.set(name, await startService(await loadService(name), settings));
  }
}
