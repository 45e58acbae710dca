import 'reflect-metadata';
import { mkdir } from 'node:fs/promises';
import { BlobStore, Bus, JetStreamTransport, PassErrorsOn, Presence } from '@cadre/bus';
import type { ServiceName } from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Module, type Provider, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Registry } from 'prom-client';
import { Certificate } from './certificate.js';
import { Endpoints } from './endpoints.js';
import { createLogger, Logger } from './logger.js';
import { createRegistry } from './metrics.js';
import { reconcile } from './reconciler.js';
import { reportBacklog, reportReadiness } from './service-metrics.js';
import { Settings } from './settings.js';
import { openStorage } from './storage.js';

/** Its module may inject Settings, Logger, Registry, Endpoints, Bus, EventLog, BlobStore and Presence. */
export interface ServiceDefinition {
  readonly name: ServiceName;
  readonly module: Type;
}

export interface RunningService {
  readonly url: string;
  /** The gateway's `HOST:PORT`. */
  readonly grpcAddress: string | undefined;
  /** Finishes what is in hand, gives back its runs, and disconnects. */
  stop(): Promise<void>;
}

@Module({})
class PlatformModule {}

/** Runs one service as a Nest application of its own, with its own connection, port and metrics. */
export async function startService(
  { name, module }: ServiceDefinition,
  settings: Settings,
): Promise<RunningService> {
  const logger = createLogger(name, settings);
  const registry = createRegistry(name);
  const endpoints = new Endpoints(registry, await Certificate.open(settings.variables, logger));
  reportReadiness(registry, endpoints);
  const undo: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step();
  };

  try {
    let started = false;
    endpoints.readyWhen('start-up', () => started);
    const url = await endpoints.open(settings.host, settings.port);
    undo.push(() => endpoints.close());
    await mkdir(settings.dataDir, { recursive: true, mode: 0o700 });

    const storage = await openStorage(name, settings, (err) =>
      logger.warn({ err }, 'the relay has halted'),
    );
    undo.push(() => storage[Symbol.asyncDispose]());
    const { bus, log, blobs } = storage;
    endpoints.readyWhen('the bus', () => bus.connected);
    endpoints.readyWhen('the log', storage.isReady);

    const presence = await Presence.start(bus, name);
    undo.push(() => presence.stop());

    const providers: Provider[] = [
      { provide: Settings, useValue: settings },
      { provide: Logger, useValue: logger },
      { provide: Registry, useValue: registry },
      { provide: Endpoints, useValue: endpoints },
      { provide: Bus, useValue: bus },
      { provide: Presence, useValue: presence },
      { provide: BlobStore, useValue: blobs },
      { provide: EventLog, useValue: log },
    ];
    const transport = new JetStreamTransport({ bus, service: name, logger, registry });
    const app = await NestFactory.createMicroservice(
      { module: PlatformModule, global: true, imports: [module], providers, exports: providers },
      // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest's signature
      { strategy: transport, logger: false, abortOnError: false },
    );
    undo.push(() => app.close());
    await app.useGlobalFilters(new PassErrorsOn()).listen();

    const stopping = new AbortController();
    undo.push(() => stopping.abort());
    if (transport.reactsToCommits) {
      reportBacklog(registry, bus, name);
      void reconcile({ service: name, bus, transport, logger, signal: stopping.signal });
    }
    started = true;
    undo.push(() => (started = false));
    logger.info({ url, grpc: endpoints.grpcAddress }, 'ready');
    return { url, grpcAddress: endpoints.grpcAddress, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
