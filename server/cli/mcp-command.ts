import { Command, InvalidArgumentError, Option } from 'commander';
import { setImmediate } from 'node:timers/promises';
import { createBackend } from '@/server/http/backend';
import { createMcpServer } from '@/server/http/mcp/mcp-server';
import { SourceError } from '@/server/sources/source-error';
import type { ClusterFlags } from './offered-clusters';
import { untilSignal, type OnStop } from './shutdown';
import { auditLogOption, repeated, withSourceOptions, type SourceOptions } from './source-options';
import { startClusters } from './start-clusters';
import { digestKeyOf, withStorageOptions, type StorageFlags } from './storage-options';

type McpFlags = SourceOptions & ClusterFlags & StorageFlags & { dashboardUrl?: string };

const USUAL_DASHBOARD = 'http://127.0.0.1:4380';

export function mcpCommand(): Command {
  return withStorageOptions(withSourceOptions(new Command('mcp')))
    .description('answer an AI assistant over stdio, with read-only MCP tools')
    .option('--also-context <name>', 'let the assistant read this context too (repeatable)', repeated)
    .addOption(
      new Option('--dashboard-url <url>', `where links lead (default: ${USUAL_DASHBOARD})`).argParser(parseOrigin),
    )
    .addOption(auditLogOption())
    .action((options: McpFlags) => untilSignal((onStop, stop) => serve(options, onStop, stop)));
}

async function serve(options: McpFlags, onStop: OnStop, stop: () => void): Promise<void> {
  const { from, desired, dashboardUrl, alsoContext = [] } = options;
  if ([from, desired].flat().includes('-')) {
    throw new SourceError({ message: 'The MCP client speaks on stdin, so "-" cannot be read.', fix: 'Give a file.' });
  }
  const [{ first, clusters }, { StdioServerTransport }] = await Promise.all([
    startClusters({ ...options, alsoContext }, await digestKeyOf(options), { isCommand: true }),
    import('@modelcontextprotocol/sdk/server/stdio.js'),
  ]);
  onStop(() => clusters.close());
  const running = new Set<Promise<unknown>>();
  const server = await createMcpServer({
    backend: createBackend(clusters),
    clusters,
    linkTo: (path) =>
      dashboardUrl
        ? `Page: ${dashboardUrl}${path}`
        : `Page, if a dashboard runs on this source: ${USUAL_DASHBOARD}${path}`,
    onCall(answer) {
      const ended: Promise<unknown> = Promise.allSettled([answer]).then(() => running.delete(ended));
      running.add(ended);
    },
  });
  // A script may close stdin right after its last request, so running calls finish before the exit.
  const finish = async (): Promise<void> => {
    await setImmediate();
    await Promise.all(running);
    await setImmediate();
    stop();
  };
  process.stdin.once('end', () => void finish());
  await server.connect(new StdioServerTransport());
  first.logFirstSync();
}

function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new InvalidArgumentError('It must be a URL such as https://driftmap.example.com.');
}
