import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { join } from 'node:path';
import type { Clusters } from '@/server/engine/clusters';
import { createBackend } from '@/server/http/backend';
import { listen, type HttpOptions } from '@/server/http/http-server';
import { withMcp } from '@/server/http/mcp/mcp-route';
import { cliArgs } from '@/server/cli/testing/run-cli';
import { packageRoot } from '@/server/platform/package-root';

export type Assistant = Awaited<ReturnType<typeof connect>>;

/** The SDK's own client. */
async function connect(transport: Transport) {
  const client = new Client({ name: 'test', version: '0' });
  await client.connect(transport);
  const call = async (name: string, given?: Record<string, unknown>) => {
    const { content, isError = false } = await client.callTool({ name, arguments: given });
    return { text: (content as { text: string }[]).map(({ text }) => text).join('\n'), isError };
  };
  return { client, call, text: async (...asked: Parameters<typeof call>) => (await call(...asked)).text };
}

/** Starts the built `driftmap mcp`. */
export function overStdio(args: readonly string[]) {
  const command = cliArgs(['mcp', ...args]);
  const env = { HOME: join(packageRoot, 'no-such-home') };
  return connect(new StdioClientTransport({ command: process.execPath, args: command, env, stderr: 'ignore' }));
}

export function overHttp(url: string, headers?: Record<string, string>) {
  return connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers } }));
}

/** The dashboard's HTTP server with /mcp, and without its pages. */
export function serveMcp(clusters: Clusters, { signIn, publicUrl }: Pick<HttpOptions, 'signIn' | 'publicUrl'> = {}) {
  const backend = createBackend(clusters, { perViewer: signIn !== undefined && signIn.mode !== 'token' });
  const handle = withMcp(() => Promise.reject(new Error('There are no pages.')), { backend, clusters, publicUrl });
  return listen({ host: '127.0.0.1', port: 0, dev: false, isReady: () => true, handle, signIn, publicUrl });
}
