import { promisify } from 'node:util';
import { messageOf } from '@cadre/domain';
import features from '@eventstore/db-client/generated/serverfeatures_grpc_pb.js';
import service from '@eventstore/db-client/generated/streams_grpc_pb.js';
import type streams from '@eventstore/db-client/generated/streams_pb.js';
import {
  Server,
  ServerCredentials,
  status,
  type Metadata,
  type sendUnaryData,
  type ServerReadableStream,
  type ServerWritableStream,
  type StatusObject,
} from '@grpc/grpc-js';
import { TransactionLog, type Proposed } from './transaction-log.js';
import * as wire from './wire.js';

type Append = ServerReadableStream<streams.AppendReq, streams.AppendResp>;
type Read = ServerWritableStream<streams.ReadReq, streams.ReadResp>;

/**
 * Speaks the part of EventStoreDB's gRPC protocol that Cadre uses: conditional appends, and reads
 * forwards. It answers anything else with UNIMPLEMENTED, and has no TLS, users or gossip.
 */
export class EventStoreStandIn {
  log = new TransactionLog();
  maxAppendSize = 1024 * 1024;
  isReady = true;
  /** Runs after each append that succeeds. If it gives true, the client hears of a time-out. */
  afterAppend = (): boolean => false;
  private readonly nodes: { server: Server; port: number }[] = [];

  /** That of the first node, whichever leads. */
  get url(): string {
    return `esdb://127.0.0.1:${String(this.nodes[0]?.port)}?tls=false`;
  }

  /** Adds a node, which leads from now on. */
  async moveLeader(): Promise<void> {
    const server = new Server({ 'grpc.max_receive_message_length': 17 * 1024 * 1024 });
    server.addService(service.StreamsService, {
      append: (call: Append, reply: sendUnaryData<streams.AppendResp>) => {
        this.append(server, call).then(
          (answer) => ('code' in answer ? reply(answer) : reply(null, answer)),
          (error: unknown) => reply(wire.failure(status.UNKNOWN, messageOf(error))),
        );
      },
      read: (call: Read) => {
        const answer = this.read(server, call);
        if ('code' in answer) call.emit('error', answer);
        else {
          for (const response of answer) call.write(response);
          call.end();
        }
      },
    });
    server.addService(features.ServerFeaturesService, {
      getSupportedMethods: (_: unknown, reply: sendUnaryData<unknown>) =>
        reply(null, wire.supportedMethods()),
    });
    const bind = promisify(server.bindAsync.bind(server));
    const port = await bind('127.0.0.1:0', ServerCredentials.createInsecure());
    this.nodes.push({ server, port });
  }

  stop(): void {
    for (const { server } of this.nodes) server.forceShutdown();
  }

  private async append(node: Server, call: Append): Promise<streams.AppendResp | StatusObject> {
    const requests: streams.AppendReq[] = [];
    await new Promise((resolve) =>
      call.on('data', (request: streams.AppendReq) => requests.push(request)).on('end', resolve),
    );
    const options = requests.shift()?.getOptions();
    if (!options?.hasRevision() && !options?.hasNoStream()) return unsupported();
    const proposed = requests.map(wire.proposedIn);
    const refused = this.tooLarge(proposed) ?? this.notHandled(node, call.metadata);
    if (refused) return refused;

    const stream = wire.streamName(options.getStreamIdentifier());
    const expected = options.hasNoStream() ? -1 : Number(options.getRevision());
    const last = this.log.append(stream, expected, proposed);
    if (!last) return wire.wrongVersion(expected, this.log.stream(stream).length - 1);
    if (this.afterAppend()) return wire.failure(status.ABORTED, 'Operation timed out');
    return wire.appended(last);
  }

  private read(node: Server, call: Read): streams.ReadResp[] | StatusObject {
    const options = call.request.getOptions();
    const isBackwards = Boolean(options?.getReadDirection());
    if (!options?.hasCount() || !options.hasNoFilter() || isBackwards) return unsupported();
    const refused = this.notHandled(node, call.metadata);
    if (refused) return refused;

    const ofStream = options.getStream();
    const name = wire.streamName(ofStream?.getStreamIdentifier());
    if (ofStream && this.log.stream(name).length === 0) return [wire.streamNotFound(name)];
    const events = ofStream
      ? this.log.stream(name).slice(Number(ofStream.getRevision()))
      : this.log.from(Number(options.getAll()?.getPosition()?.getCommitPosition() ?? 0));
    if (!events) return wire.failure(status.INVALID_ARGUMENT, 'invalid position');
    return events.slice(0, Number(options.getCount())).map(wire.eventRead);
  }

  private tooLarge(proposed: readonly Proposed[]): StatusObject | undefined {
    const size = proposed.reduce((sum, { data, type }) => sum + data.length + 2 * type.length, 0);
    if (size <= this.maxAppendSize) return undefined;
    return wire.failure(status.INVALID_ARGUMENT, 'too large', {
      exception: 'maximum-append-size-exceeded',
      'maximum-append-size': String(this.maxAppendSize),
    });
  }

  private notHandled(node: Server, headers: Metadata): StatusObject | undefined {
    if (!this.isReady) return wire.failure(status.UNAVAILABLE, 'not ready');
    const leader = this.nodes.at(-1);
    if (node === leader?.server) return undefined;
    // A real follower would serve this, and could be behind.
    if (headers.get('requires-leader')[0] !== 'true') return unsupported();
    return wire.failure(status.NOT_FOUND, 'another node leads', {
      exception: 'not-leader',
      'leader-endpoint-host': '127.0.0.1',
      'leader-endpoint-port': String(leader?.port),
    });
  }
}

function unsupported(): StatusObject {
  return wire.failure(status.UNIMPLEMENTED, 'the stand-in does not do this');
}
