import {
  createSecureServer,
  createServer,
  type Http2SecureServer,
  type Http2Server,
  type ServerHttp2Session,
} from 'node:http2';
import type { DescMethodServerStreaming, DescMethodUnary, DescService } from '@bufbuild/protobuf';
import { Endpoints, listen, Settings } from '@cadre/platform';
import { createContextValues, type ConnectRouter } from '@connectrpc/connect';
import { connectNodeAdapter } from '@connectrpc/connect-node';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { Calls, PEER, type Streaming, type Unary } from './calls.js';
import { PUBLIC_SERVICES } from './public-services.js';
import { serveStandardServices } from './standard-services.js';

const LARGEST_REQUEST = 6 * 1024 * 1024;
const CONNECTION = {
  settings: { maxConcurrentStreams: 1_000 },
  // In megabytes. Past Node's 10, a few full pages on their way would have further calls refused.
  maxSessionMemory: 128,
};

/** Serves the API: gRPC on its own port, and gRPC-Web and JSON beside the metrics. */
@Injectable()
export class ApiServer implements OnModuleInit, OnModuleDestroy {
  private readonly grpc: Http2Server | Http2SecureServer;
  private readonly sessions = new Set<ServerHttp2Session>();

  constructor(
    private readonly settings: Settings,
    private readonly endpoints: Endpoints,
    private readonly calls: Calls,
    private readonly providers: ModuleRef,
  ) {
    this.grpc =
      endpoints.certificate?.secure(createSecureServer(CONNECTION)) ?? createServer(CONNECTION);
  }

  async onModuleInit(): Promise<void> {
    const routes = (router: ConnectRouter): void => {
      for (const [service, api] of PUBLIC_SERVICES)
        this.serve(router, service, this.providers.get(api));
      serveStandardServices(
        router,
        [...PUBLIC_SERVICES.keys()],
        () => this.endpoints.unmet.length === 0,
      );
    };
    const handler = connectNodeAdapter({
      routes,
      readMaxBytes: LARGEST_REQUEST,
      // A misspelt filter would otherwise match everything.
      jsonOptions: { alwaysEmitImplicit: true, ignoreUnknownFields: false },
      contextValues: ({ socket }) => createContextValues().set(PEER, socket.remoteAddress ?? ''),
    });
    this.grpc.on('request', handler);
    this.grpc.on('session', (session: ServerHttp2Session) =>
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

  private serve(
    router: ConnectRouter,
    service: DescService,
    api: Record<string, Unary | Streaming>,
  ): void {
    for (const method of service.methods) {
      const handle = api[method.localName]?.bind(api);
      if (method.methodKind === 'unary')
        router.rpc(method as DescMethodUnary, (request, context) =>
          this.calls.answer(handle as Unary, request, context),
        );
      else
        router.rpc(method as DescMethodServerStreaming, (request, context) =>
          this.calls.stream(handle as Streaming, request, context),
        );
    }
  }
}
