import { existsSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { fileURLToPath } from 'node:url';
import { Endpoints } from '@cadre/platform';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import sirv from 'sirv';

// Beside the bundle in dist/.
const FOLDER = fileURLToPath(new URL('console', import.meta.url));

/** Its own files and its own API, and no string ever becomes markup or code. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'font', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

/** Every view's link leads to the one page. */
const VIEW = /^\/(w\/|\?|$)/;

/** Serves the built console on every path that nothing else takes. */
@Injectable()
export class ConsoleFiles implements OnModuleInit {
  constructor(private readonly endpoints: Endpoints) {}

  onModuleInit(): void {
    const files = existsSync(FOLDER) && sirv(FOLDER, { etag: true, gzip: true, setHeaders });
    this.endpoints.serve('/', (request, response) => {
      const refuse = (text: string): void =>
        void response.writeHead(404, { 'content-type': 'text/plain' }).end(`${text}\n`);
      if (VIEW.test(request.url ?? '')) request.url = '/index.html';
      // No file is large enough to be worth sending in parts.
      delete request.headers.range;
      if (request.method !== 'GET' && request.method !== 'HEAD') refuse('not found');
      else if (files) files(request, response, () => refuse('not found'));
      else refuse('the console is not built: run `npm run build`');
    });
  }
}

function setHeaders(response: ServerResponse, path: string): void {
  response.setHeaders(new Map(Object.entries(HEADERS)));
  // An asset's name holds the hash of its content.
  const isNamedByHash = path.startsWith('/assets/');
  response.setHeader('cache-control', isNamedByHash ? 'max-age=31536000, immutable' : 'no-cache');
}
