import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Step } from '@cadre/sandbox';
import type { RunContext } from '../runtime-port.js';
import { STDIO_BRIDGE } from './stdio-bridge.js';

export const SERVER_NAME = 'cadre';

/** What a step needs to reach Cadre's tools. The token is good for that step alone. */
export function toolAccess(
  context: Pick<RunContext, 'job' | 'say' | 'tools'>,
): Pick<Step, 'service' | 'variables' | 'files'> {
  if (context.tools.length === 0) return {};
  const token = randomBytes(32).toString('hex');
  context.job.hide(token);

  const handler = (request: IncomingMessage, response: ServerResponse): void => {
    if (
      !timingSafeEqual(digestOf(request.headers.authorization ?? ''), digestOf(`Bearer ${token}`))
    ) {
      response.writeHead(401).end('send the header "authorization: Bearer $CADRE_MCP_TOKEN"\n');
    } else if (request.method !== 'POST') {
      response.writeHead(405, { allow: 'POST' }).end();
    } else {
      // Loaded only now, since many agents never call.
      import('./mcp-server.js')
        .then(({ answer }) => answer(request, response, context))
        .catch(() => response.destroy());
    }
  };
  return {
    service: { variable: 'CADRE_MCP_URL', handler },
    variables: { CADRE_MCP_TOKEN: token },
    files: { CADRE_MCP_STDIO: STDIO_BRIDGE },
  };
}

function digestOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
