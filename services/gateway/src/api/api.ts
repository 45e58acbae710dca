import type { DescMethod, DescService, MessageInitShape, MessageShape } from '@bufbuild/protobuf';
import type { Origin, Plain } from '@cadre/contracts';
import type { Identity } from '@cadre/domain';
import type { Call } from '@cadre/platform';

/** A call that has been authenticated and allowed. */
export interface Admitted extends Call {
  /** For passing the call on to another service. */
  readonly origin: Plain<Origin>;
  readonly identity: Identity;
}

/** A call that is being answered. */
export interface Answering extends Admitted {
  /** Aborts when the caller hangs up, or its deadline passes. */
  readonly signal: AbortSignal;
}

type Output<Service extends DescService, Name extends keyof Service['method']> = MessageInitShape<
  Service['method'][Name]['output']
>;

export type Reply<Service extends DescService, Name extends keyof Service['method']> = Promise<
  Output<Service, Name>
>;
export type Replies<
  Service extends DescService,
  Name extends keyof Service['method'],
> = AsyncIterable<Output<Service, Name>>;

/** The methods of one service of the public API. */
export type Api<Service extends DescService> = {
  [Name in keyof Service['method']]: Service['method'][Name] extends infer Method extends DescMethod
    ? Method['methodKind'] extends 'unary'
      ? (request: MessageShape<Method['input']>, call: Answering) => Reply<Service, Name>
      : (request: MessageShape<Method['input']>, signal: AbortSignal) => Replies<Service, Name>
    : never;
};
