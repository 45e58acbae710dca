import { Code, ConnectError, type Interceptor } from '@connectrpc/connect';
import { createGrpcTransport } from '@connectrpc/connect-node';

/** gRPC as the bearer of a token. With an authority's certificate, over TLS. */
export function transportTo(address: string, token: string, ca?: string) {
  const identify: Interceptor = (next) => (request) => {
    request.header.set('authorization', `Bearer ${token}`);
    return next(request);
  };
  return createGrpcTransport({
    baseUrl: `${ca ? 'https' : 'http'}://${address}`,
    nodeOptions: { ca },
    interceptors: [identify],
  });
}

/** `OK`, or the code, reason and field that a call failed with. */
export function outcomeOf(call: Promise<unknown>) {
  return call.then(
    () => 'OK',
    (error: unknown) => {
      const { code, metadata } = ConnectError.from(error);
      return [Code[code], metadata.get('cadre-reason'), metadata.get('cadre-field')]
        .filter(Boolean)
        .join(' ');
    },
  );
}
