import { createServer, type ServerHttp2Session } from 'node:http2';
import type {
  DescMethod,
  DescMethodServerStreaming,
  DescMethodUnary,
  DescService,
} from '@bufbuild/protobuf';
import { Endpoints, listen, Logger, Settings } from '@cadre/platform';
import { Code, type ConnectRouter, type HandlerContext } from '@connectrpc/connect';
import { connectNodeAdapter } from '@connectrpc/connect-node';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { Histogram, Registry } from 'prom-client';
import { Admission, type Request } from './admission.js';
import type { Admitted, Api } from './api/api.js';
import { PUBLIC_SERVICES } from './public-services.js';
import { serveStandardServices } from './standard-services.js';
import { hasHungUp, statusOf } from './status-codes.js';

type Unary = (request: Request, call: Admitted) => Promise<Record<string, unknown>>;
type Streaming = (request: Request, signal: AbortSignal) => AsyncIterable<Record<string, unknown>>;

const LARGEST_REQUEST = 6 * 1024 * 1024;
/** How long a revoked token can keep a stream open. */
const READMIT_MS = 5_000;

/** Serves the API: gRPC on its own port, and gRPC-Web and JSON beside the metrics. Every call passes `admit`. */
@Injectable()
export class ApiServer implements OnModuleInit, OnModuleDestroy {
  private readonly grpc = createServer();
  private readonly sessions = new Set<ServerHttp2Session>();
  private readonly seconds: Histogram<'method' | 'code'>;

  constructor(
    private readonly settings: Settings,
    private readonly endpoints: Endpoints,
    private readonly logger: Logger,
    private readonly admission: Admission,
    private readonly providers: ModuleRef,
    registry: Registry,
  ) {
    this.seconds = new Histogram({
      name: 'cadre_api_call_seconds',
      help: 'Time to answer a call.',
      labelNames: ['method', 'code'],
      registers: [registry],
    });
  }

  async onModuleInit(): Promise<void> {
    const routes = (router: ConnectRouter): void => {
      for (const [service, api] of PUBLIC_SERVICES)
        this.serve(router, service, this.providers.get(api));
      const api = new Set(router.handlers.map(({ service }) => service));
      serveStandardServices(router, [...api], () => this.endpoints.unmet.length === 0);
    };
    const handler = connectNodeAdapter({
      routes,
      readMaxBytes: LARGEST_REQUEST,
      jsonOptions: { alwaysEmitImplicit: true },
    });
    this.grpc
      .on('request', handler)
      .on('session', (session) =>
        this.sessions.add(session.once('close', () => this.sessions.delete(session))),
      );
    this.endpoints.grpcAddress = await listen(
      this.grpc,
      this.settings.host,
      this.settings.grpcPort,
    );
    for (const prefix of ['/cadre.', '/grpc.']) this.endpoints.serve(prefix, handler);
  }

  onModuleDestroy(): void {
    this.grpc.close();
    for (const session of this.sessions) session.destroy();
  }

  private serve<Service extends DescService>(
    router: ConnectRouter,
    service: Service,
    api: Api<Service>,
  ): void {
    for (const method of service.methods) {
      const handle = (api as Record<string, Unary | Streaming>)[method.localName]?.bind(api);
      if (method.methodKind === 'unary')
        router.rpc(method as DescMethodUnary, (request, context) =>
          this.answer(handle as Unary, request, context),
        );
      else
        router.rpc(method as DescMethodServerStreaming, (request, context) =>
          this.stream(handle as Streaming, request, context),
        );
    }
  }

  private async answer(
    handle: Unary,
    request: Request,
    context: HandlerContext,
  ): ReturnType<Unary> {
    const stopTimer = this.seconds.startTimer({ method: context.method.name });
    try {
      const reply = await handle(request, await this.admission.admit(request, context));
      stopTimer({ code: 'OK' });
      return reply;
    } catch (error) {
      const status = this.statusOf(error, context.method);
      stopTimer({ code: Code[status.code] });
      throw status;
    }
  }

  private async *stream(
    handle: Streaming,
    request: Request,
    context: HandlerContext,
  ): ReturnType<Streaming> {
    const dismissed = new AbortController();
    const timer = setInterval(
      () =>
        void this.admission
          .admit(request, context)
          .catch((error: unknown) => dismissed.abort(error)),
      READMIT_MS,
    );
    try {
      await this.admission.admit(request, context);
      yield* handle(request, AbortSignal.any([context.signal, dismissed.signal]));
      dismissed.signal.throwIfAborted();
    } catch (error) {
      throw hasHungUp(error, context.signal) ? error : this.statusOf(error, context.method);
    } finally {
      clearInterval(timer);
    }
  }

  private statusOf(err: unknown, method: DescMethod): ReturnType<typeof statusOf> {
    const status = statusOf(err);
    if (status.code === Code.Internal)
      this.logger.error({ err, method: method.name }, 'a call failed');
    return status;
  }
}
