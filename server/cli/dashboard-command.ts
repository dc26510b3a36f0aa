import { Command, InvalidArgumentError, Option } from 'commander';
import { BACKEND, type BackendHost } from '@/lib/api/backend';
import { errorMessage } from '@/lib/k8s/text';
import { LocalAccess } from '@/server/http/auth/local-access';
import { createBackend } from '@/server/http/backend';
import { listen } from '@/server/http/http-server';
import { withMcp } from '@/server/http/mcp/mcp-route';
import { totalsOfEach } from '@/server/http/metrics/fleet-metrics';
import { Metrics } from '@/server/http/metrics/metrics';
import { startPages } from '@/server/http/pages';
import { fitCollectorToCores, setHeapGrowth } from '@/server/platform/heap';
import { log } from '@/server/platform/log';
import { signInFrom, withAuthOptions, type AuthFlags } from './auth-options';
import { bind } from './bind';
import { withHistoryOptions, type HistoryFlags } from './history-options';
import { hostingFor, type ReplicaFlags } from './hosting';
import { addressesOf, isPerViewer, watchedContexts, type ClusterFlags } from './offered-clusters';
import { terminalWidth } from './progress';
import { untilSignal, type OnStop } from './shutdown';
import { auditLogOption, repeated, withSourceOptions, type SourceOptions } from './source-options';
import { startClusters } from './start-clusters';
import { digestKeyOf, withStorageOptions, type StorageFlags } from './storage-options';

type DashboardOptions = SourceOptions &
  ClusterFlags &
  AuthFlags &
  StorageFlags &
  ReplicaFlags &
  HistoryFlags & {
    port: number;
    metricsPort?: number;
    host: string;
    open: boolean;
    tours?: string;
    dev?: true;
  };

export function withDashboard(program: Command): Command {
  return withAuthOptions(withHistoryOptions(withStorageOptions(withSourceOptions(program))))
    .option('--port <number>', 'the port to listen on; 0 picks a free one', parsePort, 4380)
    .option('--host <address>', 'the address to listen on; any but loopback needs --auth', parseHost, '127.0.0.1')
    .option('--metrics-port <number>', 'serve /metrics on this port instead, without sign-in', parsePort)
    .option(
      '--replica-host <address>',
      'with --history-url, the address at which other replicas reach this one',
      parseHost,
    )
    .option('--replica-port <number>', 'and the port for them (default: a free one)', parsePort)
    .option(
      '--also-context <name>',
      'watch this context too, and offer no others that are not named (repeatable)',
      repeated,
    )
    .option('--tours <dir>', "a folder of the team's own walkthroughs, as Markdown files")
    .option('--no-open', 'do not open a browser')
    .addOption(auditLogOption())
    .addOption(new Option('--dev', 'compile pages on demand').hideHelp())
    .allowExcessArguments()
    .action(async (options: DashboardOptions) => {
      const [word] = program.args;
      if (word !== undefined) program.error(`error: unknown command '${word}'. See "driftmap --help".`);
      await untilSignal((onStop) => serve(options, onStop));
    });
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

function parseHost(text: string): string {
  return text.replace(/^\[(.*)]$/, '$1');
}

async function serve(options: DashboardOptions, onStop: OnStop): Promise<void> {
  setHeapGrowth('usual');
  fitCollectorToCores();
  const hosting = hostingFor(options, onStop);
  const { signIn, newToken } = await signInFrom(options, hosting.signIns);
  let listening: (url: string) => void = () => undefined;
  const baseUrl = new Promise<string>((resolve) => (listening = resolve));
  const { host, port, metricsPort, publicUrl, dev = false } = options;
  const digestKey = await digestKeyOf(options);
  const starting = startClusters(options, digestKey, { terminalWidth: terminalWidth() }, baseUrl, hosting);
  // Next loads on this thread while the first worker boots on its own.
  const [{ first, clusters, join }, nextPages] = await Promise.all([
    starting.then((started) => {
      // The worker is already opening history, and a signal may come before Next has loaded.
      onStop(() => started.clusters.close());
      return started;
    }),
    startPages(dev),
  ]);
  const backend = createBackend(clusters, { perViewer: isPerViewer(options), addresses: () => addressesOf(options) });
  (globalThis as BackendHost)[BACKEND] = backend;
  const pages = withMcp(nextPages, { backend, clusters, publicUrl });
  const localAccess = signIn || first.info.isDemo ? undefined : await LocalAccess.open(options.dataDir, host);
  const metrics = new Metrics(first.name, () => totalsOfEach(clusters));
  const handle = metricsPort === undefined ? metrics.before(pages, isPerViewer(options)) : pages;
  const server = await bind('--port', host, port, () =>
    listen({
      host,
      port,
      dev,
      signIn,
      localAccess,
      publicUrl,
      isReady: () => first.isReady(),
      handle,
      observe: metrics.observe,
    }),
  );
  onStop(() => server.close());
  // A link cannot use a wildcard address such as 0.0.0.0, so it uses localhost.
  listening(publicUrl?.href ?? server.url.replace(/\/\/(0\.0\.0\.0|\[::]):/, '//localhost:'));
  if (metricsPort !== undefined) {
    const metricsServer = await bind('--metrics-port', host, metricsPort, () => metrics.listen(host, metricsPort));
    onStop(() => metricsServer.close());
    log(`Metrics are at ${metricsServer.url}`);
  }
  // Join the replicas last. Loading Next blocks this thread, and PostgreSQL frees the locks of a silent session. A
  // start that fails earlier also takes no cluster from another replica.
  await join?.();
  // The token goes to stdout, to keep it out of the log on stderr.
  const tokenLine = newToken === undefined ? '' : `Sign in with this token, which is not shown again: ${newToken}\n`;
  process.stdout.write(`Driftmap is at ${localAccess?.printedLink(server.url) ?? server.url}\n${tokenLine}`);
  first.logFirstSync();
  for (const name of watchedContexts(options, clusters.names)) clusters.watch(name, 'always');
  if (options.open) void openBrowser(publicUrl?.href ?? localAccess?.openedLink(server.url) ?? server.url);
}

async function openBrowser(url: string): Promise<void> {
  try {
    const { default: open } = await import('open');
    await open(url);
  } catch (error) {
    log(`warning: no browser could be opened: ${errorMessage(error)}`);
  }
}
