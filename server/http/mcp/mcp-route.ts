import { MCP_PATH } from '@/lib/api/body-limit';
import { HttpError } from '@/lib/api/http-error';
import { pathOf, type RequestHandler } from '@/server/http/http-server';
import { createMcpServer, type McpOptions } from './mcp-server';

type RouteOptions = Pick<McpOptions, 'backend' | 'clusters'> & { publicUrl?: URL };

/**
 * Answers /mcp, and passes other paths to `next`. It is stateless: each request gets its own MCP server, so any replica
 * can answer, and every request is authenticated.
 */
export function withMcp(next: RequestHandler, { publicUrl, ...options }: RouteOptions): RequestHandler {
  return async (request, response) => {
    if (pathOf(request) !== MCP_PATH) return next(request, response);
    if (request.method !== 'POST') {
      response.setHeader('Allow', 'POST');
      throw new HttpError(
        405,
        'post-only',
        'This is the address for an MCP client, which sends POST. It has no stream.',
      );
    }
    const { StreamableHTTPServerTransport } = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
    // Host has been checked by now.
    const origin = publicUrl?.origin ?? `http://${request.headers.host ?? ''}`;
    const headers = new Headers(request.headers as Record<string, string>);
    const server = await createMcpServer({ ...options, headers, linkTo: (path) => `Page: ${origin}${path}` });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    if (response.closed) return;
    // Closing the MCP server aborts the calls of a client that has disconnected.
    response.once('close', () => void server.close());
    response.setHeader('Cache-Control', 'no-store');
    await server.connect(transport);
    await transport.handleRequest(request, response);
  };
}
