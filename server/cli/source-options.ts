import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Option, type Command } from 'commander';
import { catalogFor } from '@/lib/config/catalog-for';
import { maskingFor } from '@/lib/config/masking';
import type { KindKey } from '@/lib/k8s/identity';
import { loadConfig } from '@/server/cli/config/load-config';
import { Engine, type EngineOptions } from '@/server/engine/engine';
import { openCluster } from '@/server/sources/cluster/cluster-source';
import type { Overrides } from '@/server/sources/cluster/connect/overrides';
import { CHART_FILE } from '@/server/sources/files/charts';
import { openFiles } from '@/server/sources/files/files-source';
import { DEMO_KUBECTL_FLAGS, openDemo } from '@/server/sources/recording/demo';
import type { Source } from '@/server/sources/source';
import { SourceError } from '@/server/sources/source-error';
import { twoReadings } from './files-twice';
import { kubectlFlags, kubectlOptions, overridesOf, repeated } from './kubectl-options';

export { repeated };

/** The flags that every command has. */
export type SourceOptions = Overrides & {
  kubeconfig?: string;
  context?: string;
  serviceAccountDir?: string;
  namespace?: string[];
  from?: string[];
  complete?: true;
  demo?: true;
  desired?: string[];
  values?: string[];
  release?: string;
  config?: string;
  /** Not a flag: the only kinds that a command needs of a cluster. */
  kinds?: readonly KindKey[];
  /** Only where a command has `auditLogOption`. */
  auditLog?: string;
};

export function withSourceOptions(command: Command): Command {
  const cluster = ['kubeconfig', 'context'];
  command
    .optionsGroup('Source:')
    .option('--kubeconfig <file>', 'the kubeconfig to use (default: as kubectl finds it)')
    .option('--context <name>', 'the kubeconfig context to use (default: the current one)')
    .option('--service-account-dir <folder>', "in a pod, its token's folder (default: where Kubernetes mounts it)")
    .option('-n, --namespace <name>', 'limit namespaced kinds to this namespace (repeatable)', repeated)
    .addOption(new Option('-A, --all-namespaces', 'read every namespace, as is the default, whatever -n says'))
    .addOption(
      new Option('--from <path>', 'read a file, folder, support bundle or recording, or - for stdin (repeatable)')
        .argParser<string[]>(repeated)
        .conflicts(cluster),
    )
    .option('--complete', 'the --from files hold everything, so what they lack is missing')
    .addOption(new Option('--demo', 'replay a recording of a small shop').conflicts([...cluster, 'from']))
    .option(
      '--desired <path>',
      'a checkout, manifests, a kustomization or a chart that the cluster should match, or - for stdin (repeatable)',
      repeated,
    )
    .option('--values <file>', 'values for a --desired chart (repeatable)', repeated)
    .option('--release <name>', "the release name of a --desired chart (default: the live release's, or the chart's)")
    .option('--config <file>', 'settings (default: ./driftmap.yaml, if there is one)')
    .optionsGroup('Connection, as in kubectl:');
  for (const option of kubectlOptions()) command.addOption(option);
  return command.optionsGroup('Options:').hook('preAction', (_, running) => applyAllNamespaces(running));
}

/** As in kubectl, -A wins over -n. But -n on the command line wins over DRIFTMAP_ALL_NAMESPACES. */
function applyAllNamespaces(command: Command): void {
  const [all, some] = ['allNamespaces', 'namespace'].map((name) => command.getOptionValueSource(name));
  if (all === 'cli' || (all === 'env' && some !== 'cli'))
    command.setOptionValueWithSource('namespace', undefined, 'cli');
}

export function auditLogOption(): Option {
  const description = "the API server's JSON audit log, to name who made each change";
  return new Option('--audit-log <path>', description).conflicts('demo');
}

/**
 * Undefined when no source is named and there is no kubeconfig. The engine is not started yet. With `isStrict`,
 * releases outside the namespaces of `-n` are read only if `--desired` is given.
 */
export async function createEngine(
  options: SourceOptions,
  { digestKey, isStrict }: Pick<EngineOptions, 'digestKey'> & { isStrict?: boolean } = {},
): Promise<Engine | undefined> {
  const { desired: paths, values, release, namespace: namespaces = [] } = options;
  if (paths?.includes('-') && options.from?.includes('-')) {
    throw new SourceError({ message: '--from and --desired cannot both read stdin.', fix: 'Give one of them a file.' });
  }
  if ((values ?? release) !== undefined && !paths?.some(isChart)) {
    throw new SourceError({
      message: `${values ? '--values' : '--release'} is for a Helm chart, and no --desired path is one.`,
      fix: 'Give --desired the folder that holds Chart.yaml.',
    });
  }
  const config = await loadConfig(options.config);
  // A command that reads only some kinds does not check drift, so it needs no releases from other namespaces.
  const isLimited = namespaces.length > 0 && options.kinds === undefined && (paths !== undefined || !isStrict);
  const files = options.from && { paths: options.from, namespaces, complete: options.complete ?? false };
  const [limited, whole] = files && isLimited ? twoReadings(files) : [files];
  const source = limited ? await openFiles(limited) : await openSource(options);
  if (source === undefined) return undefined;
  const openWhole = whole && source.info.type === 'files' ? (): Promise<Source> => openFiles(whole) : undefined;
  const target = source.api?.target;
  const defaultNamespace = namespaces[0] ?? target?.namespace ?? 'default';
  return new Engine(source, {
    config,
    digestKey,
    masking: maskingFor(config),
    catalog: catalogFor(config),
    drift: {
      settings: config.drift,
      kubectlFlags: source.info.isDemo ? DEMO_KUBECTL_FLAGS : target && kubectlFlags(target, options),
    },
    desired: paths && { paths, namespaces, defaultNamespace, values, release },
    limit: isLimited ? { namespaces, openWhole } : undefined,
    auditLog: options.auditLog,
  });
}

function isChart(path: string): boolean {
  return basename(path) === CHART_FILE || existsSync(join(path, CHART_FILE));
}

async function openSource(options: SourceOptions): Promise<Source | undefined> {
  const { kubeconfig, context, namespace: namespaces = [], complete = false, demo } = options;
  if (complete) {
    throw new SourceError({ message: '--complete says something of files.', fix: 'Give --from as well, or drop it.' });
  }
  if (demo) return openDemo({ namespaces });
  return openCluster({
    kubeconfig,
    context,
    namespaces,
    overrides: overridesOf(options),
    kinds: options.kinds,
    serviceAccountFolder: options.serviceAccountDir,
  });
}
