import { createServer, type Server } from 'node:http';
import { Bus } from '@cadre/bus';
import { listen, Logger, readVariables, Settings } from '@cadre/platform';
import { relayTo } from '@cadre/sandbox';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { z } from 'zod';

const variables = z.object({
  CADRE_RELAY_PORT: z.coerce.number().int().min(0).max(65_535).optional(),
});

/** Relays between runs' pods and their workers, on a port that a network policy can open alone. */
@Injectable()
export class RunRelay implements OnModuleInit, OnModuleDestroy {
  private readonly server: Server;

  constructor(
    bus: Bus,
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {
    this.server = createServer(relayTo(bus.connection));
  }

  async onModuleInit(): Promise<void> {
    const { CADRE_RELAY_PORT: port } = readVariables(variables, this.settings.variables);
    if (port === undefined) return;
    const address = await listen(this.server, this.settings.host, port);
    this.logger.info({ url: `http://${address}` }, 'relaying for runs');
  }

  /** A pod asks again, through another replica. */
  onModuleDestroy(): void {
    this.server.close().closeAllConnections();
  }
}
