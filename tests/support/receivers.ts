import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import PostalMime, { type Email } from 'postal-mime';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';

export interface Post {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  time: number;
}

/** Keeps what is posted to it, and answers 200 on each path that has no other answer. */
export async function startHttpReceiver() {
  const posts: Post[] = [];
  const answers = new Map<string, (response: ServerResponse) => unknown>();
  const server = createServer((request, response) => {
    const { url: path = '', headers } = request;
    void text(request).then((body) => {
      posts.push({ path, headers, body, time: Date.now() });
      (answers.get(path) ?? (() => response.end('ok')))(response);
    }, String);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}`,
    answers,
    /** The posts to a path that hold some text. */
    at: (path: string, holding = '') =>
      posts.filter((post) => post.path === path && post.body.includes(holding)),
    stop() {
      server.close().closeAllConnections();
    },
  };
}

export type Mail = Email & { recipients: string[]; secure: boolean; user: unknown };

export async function startMailReceiver(options: SMTPServerOptions) {
  const mails: Mail[] = [];
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onData(stream, { envelope, secure, user }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      void buffer(stream).then(async (raw) => {
        mails.push({ ...(await PostalMime.parse(raw)), recipients, secure, user });
        done();
      }, done);
    },
    ...options,
  });
  // A client that hangs up is an error to it.
  server.on('error', () => undefined);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.server.address() as AddressInfo).port,
    /** The mails that hold some text. */
    holding: (words = '') => mails.filter((mail) => mail.text?.includes(words)),
    stop: () => new Promise<void>((resolve) => server.close(resolve)),
  };
}
