import type { IncomingMessage, ServerResponse } from 'node:http';
import { execa } from 'execa';

/** Lets git's own CGI program answer for the repositories under `root`. */
export async function serveGit(root: string, request: IncomingMessage, response: ServerResponse) {
  const [path, query = ''] = request.url!.split('?');
  const { stdout } = await execa('git', ['http-backend'], {
    input: request,
    encoding: 'buffer',
    stripFinalNewline: false,
    reject: false,
    extendEnv: false,
    env: {
      ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: '1' },
      ...{ REQUEST_METHOD: request.method, PATH_INFO: path, QUERY_STRING: query },
      REMOTE_USER: 'cadre',
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      HTTP_GIT_PROTOCOL: request.headers['git-protocol'] as string,
    },
  });
  const output = Buffer.from(stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.toString('utf8', 0, end).split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
}
