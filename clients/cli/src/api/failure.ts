import { Code, ConnectError } from '@connectrpc/connect';
import { Refusal, type RefusalCode } from '@cadre/domain';

const UNKNOWN_ISSUER = /^(UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|(DEPTH_ZERO_)?SELF_SIGNED)/;
const BAD_CERTIFICATE = /^(CERT_|ERR_TLS_CERT_)/;

/** The server refused before it did anything, and said when to try again. */
export class TooManyCalls extends Refusal {
  constructor(
    message: string,
    readonly retryAfterMs: number,
  ) {
    super('unavailable', message);
  }
}

/** The server's refusal as it was raised, or what kept the call from an answer. */
export function refusalOf(cause: unknown, address: string): Error {
  if (!(cause instanceof ConnectError)) return cause as Error;
  const reason = cause.metadata.get('cadre-reason') as RefusalCode | 'rate_limited' | null;
  if (reason === 'rate_limited')
    return new TooManyCalls(cause.rawMessage, Number(cause.metadata.get('grpc-retry-pushback-ms')));
  if (reason) return new Refusal(reason, cause.rawMessage);

  const code = String((cause.cause as NodeJS.ErrnoException | undefined)?.code);
  const distrust = `${address} is not to be trusted: ${cause.rawMessage}`;
  if (UNKNOWN_ISSUER.test(code))
    return new Refusal(
      'invalid',
      `${distrust}; name its authority's certificate in NODE_EXTRA_CA_CERTS`,
    );
  if (BAD_CERTIFICATE.test(code)) return new Refusal('invalid', distrust);

  const isCutOff = cause.code === Code.Unavailable || cause.cause !== undefined;
  if (isCutOff || [Code.Aborted, Code.Canceled, Code.DeadlineExceeded].includes(cause.code)) {
    return new Refusal('unavailable', `no answer from ${address}: ${cause.rawMessage}`);
  }
  return new Error(`${address} failed: ${cause.rawMessage}`);
}

export function isUnavailable(error: unknown): boolean {
  return error instanceof Refusal && error.code === 'unavailable';
}
