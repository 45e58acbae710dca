import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { RunContext } from '../runtime-port.js';
import { callTool } from './call-tool.js';
import { SERVER_NAME } from './tool-access.js';

/** Answers one request of MCP's streamable HTTP. No state lasts from one to the next. */
export async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  context: Pick<RunContext, 'job' | 'say' | 'tools'>,
): Promise<void> {
  const server = new McpServer({ name: SERVER_NAME, version: '1' });
  for (const tool of context.tools) {
    server.registerTool(
      tool.name,
      { description: tool.description, inputSchema: tool.input },
      async (input) => {
        const { text, isError } = await callTool(tool, input, context);
        return { content: [{ type: 'text', text }], isError };
      },
    );
  }
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  response.on('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}
