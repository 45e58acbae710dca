import { AuditService, LogService } from '@cadre/contracts';
import { Code, ConnectError, createClient, type Interceptor } from '@connectrpc/connect';
import { createConnectTransport } from '@connectrpc/connect-web';
import { currentToken, signOut } from './sign-in.js';

const identify: Interceptor = (next) => async (request) => {
  const token = currentToken();
  if (token) request.header.set('authorization', `Bearer ${token}`);
  try {
    return await next(request);
  } catch (error) {
    const { code, rawMessage } = ConnectError.from(error);
    if (code === Code.Unauthenticated && token === currentToken()) signOut(rawMessage);
    throw error;
  }
};

export const transport = createConnectTransport({
  baseUrl: '/',
  useBinaryFormat: true,
  interceptors: [identify],
});

export const log = createClient(LogService, transport);
export const audit = createClient(AuditService, transport);

/** Whether the same call may succeed later. */
export function isPassing(error: unknown): boolean {
  return isUnreachable(error) || ConnectError.from(error).code === Code.Unavailable;
}

/** The error as a sentence. */
export function problemText(error: unknown): string {
  if (isUnreachable(error)) return 'Cadre cannot be reached.';
  const text = ConnectError.from(error).rawMessage;
  // A message may begin with an id, whose letter case matters.
  const sentence = text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return /[.?!]$/.test(sentence) ? sentence : `${sentence}.`;
}

/** This is how `fetch` reports a network failure. */
function isUnreachable(error: unknown): boolean {
  return error instanceof ConnectError && error.cause instanceof TypeError;
}
