import type { DescMethod } from '@bufbuild/protobuf';
import type { AggregateKind, Ref } from '@cadre/domain';
import { EventPattern, MessagePattern } from '@nestjs/microservices';
import type { StoredCommit } from '../read-commit.js';
import { requestSubject } from '../request-frames.js';

/** A reason to look at an aggregate's state. It may come late, twice or out of order. */
export interface Prompt extends Ref {
  /** For the commits that follow from it. */
  readonly cause: string;
  /** Absent when the reconciler asks. */
  readonly delivered?: Delivered;
}

export interface Delivered extends StoredCommit {
  /** Commits of the same aggregate that came before it and woke nothing here. There may be gaps. */
  readonly earlier?: readonly StoredCommit[];
}

/** Marks the method that takes a `Prompt` about aggregates of one kind. */
export function ReactsTo(kind: AggregateKind): MethodDecorator {
  return EventPattern(kind) as MethodDecorator;
}

/** Marks the method that answers `Bus.call`. */
export function Answers(method: DescMethod): MethodDecorator {
  return MessagePattern(requestSubject(method), { method });
}
