import features from '@eventstore/db-client/generated/serverfeatures_pb.js';
import shared from '@eventstore/db-client/generated/shared_pb.js';
import streams from '@eventstore/db-client/generated/streams_pb.js';
import { Metadata, type status, type StatusObject } from '@grpc/grpc-js';
import type { Proposed, Recorded } from './transaction-log.js';

const { AppendResp, ReadResp } = streams;
const TICKS_PER_MS = 10_000n;

export function streamName(identifier: shared.StreamIdentifier | undefined): string {
  return Buffer.from(identifier?.getStreamName_asU8() ?? []).toString();
}

export function proposedIn(request: streams.AppendReq): Proposed {
  const message = request.getProposedMessage();
  const [id, type, contentType] = [
    message?.getId()?.getString(),
    message?.getMetadataMap().get('type'),
    message?.getMetadataMap().get('content-type'),
  ];
  if (!message || !type || !contentType) throw new Error('an event lacks its type');
  if (!id || !/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(id))
    throw new Error("an event's id is no UUID");
  return { id, type, contentType, data: message.getData_asU8() };
}

export function appended({ revision, position }: Recorded): streams.AppendResp {
  const at = new AppendResp.Position()
    .setCommitPosition(String(position))
    .setPreparePosition(String(position));
  return new AppendResp().setSuccess(
    new AppendResp.Success().setCurrentRevision(String(revision)).setPosition(at),
  );
}

/** This one failure is an ordinary reply, not a status. */
export function wrongVersion(expected: number, current: number): streams.AppendResp {
  const wrong = new AppendResp.WrongExpectedVersion();
  if (expected < 0) wrong.setExpectedNoStream(new shared.Empty());
  else wrong.setExpectedRevision(String(expected));
  if (current < 0) wrong.setCurrentNoStream(new shared.Empty());
  else wrong.setCurrentRevision(String(current));
  return new AppendResp().setWrongExpectedVersion(wrong);
}

export function eventRead(recorded: Recorded): streams.ReadResp {
  const position = String(recorded.position);
  const event = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new shared.UUID().setString(recorded.id))
    .setStreamIdentifier(identifierOf(recorded.stream))
    .setStreamRevision(String(recorded.revision))
    .setCommitPosition(position)
    .setPreparePosition(position)
    .setData(recorded.data);
  event
    .getMetadataMap()
    .set('type', recorded.type)
    .set('content-type', recorded.contentType)
    .set('created', String(BigInt(Date.now()) * TICKS_PER_MS));
  return new ReadResp().setEvent(
    new ReadResp.ReadEvent().setEvent(event).setCommitPosition(position),
  );
}

export function streamNotFound(stream: string): streams.ReadResp {
  return new ReadResp().setStreamNotFound(
    new ReadResp.StreamNotFound().setStreamIdentifier(identifierOf(stream)),
  );
}

/** A real server offers batched appends, and the client then prefers them. */
export function supportedMethods(): features.SupportedMethods {
  const methods = ['read', 'append', 'batchappend'].map((name) =>
    new features.SupportedMethod()
      .setServiceName('event_store.client.streams.streams')
      .setMethodName(name),
  );
  return new features.SupportedMethods().setMethodsList(methods);
}

/** The client tells failures apart by the trailer `exception`. */
export function failure(
  code: status,
  details: string,
  trailers: Record<string, string> = {},
): StatusObject {
  const metadata = new Metadata();
  for (const [key, value] of Object.entries(trailers)) metadata.set(key, value);
  return { code, details, metadata };
}

function identifierOf(stream: string): shared.StreamIdentifier {
  return new shared.StreamIdentifier().setStreamName(Buffer.from(stream));
}
