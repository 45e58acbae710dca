import { Code, ConnectError } from '@connectrpc/connect';
import { messageOf, Refusal, type RefusalCode } from '@cadre/domain';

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

  const distrust = distrustOf(cause, address);
  if (distrust) return distrust;

  const isCutOff = cause.code === Code.Unavailable || cause.cause !== undefined;
  if (isCutOff || [Code.Aborted, Code.Canceled, Code.DeadlineExceeded].includes(cause.code)) {
    // A port that speaks TLS just hangs up on anything else.
    const mayWantTls =
      !/^https:/i.test(address) && [Code.Aborted, Code.Canceled].includes(cause.code);
    const remedy = mayWantTls ? '; if it speaks TLS, begin CADRE_URL with https://' : '';
    return new Refusal('unavailable', `no answer from ${address}: ${cause.rawMessage}${remedy}`);
  }
  return new Error(`${address} failed: ${cause.rawMessage}`);
}

/** Defined where a connection failed because of the server's certificate. No retry helps that. */
export function distrustOf({ cause }: Error, address: string): Refusal | undefined {
  const code = String((cause as NodeJS.ErrnoException | undefined)?.code);
  if (!UNKNOWN_ISSUER.test(code) && !BAD_CERTIFICATE.test(code)) return undefined;
  const remedy = UNKNOWN_ISSUER.test(code)
    ? "; name its authority's certificate in NODE_EXTRA_CA_CERTS"
    : '';
  return new Refusal('invalid', `${address} is not to be trusted: ${messageOf(cause)}${remedy}`);
}

export function isUnavailable(error: unknown): boolean {
  return error instanceof Refusal && error.code === 'unavailable';
}
