import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { PassThrough } from 'node:stream';
import { Option, type Command } from 'commander';
import { catalogFor } from '@/lib/config/catalog-for';
import { maskingFor } from '@/lib/config/masking';
import type { KindKey } from '@/lib/k8s/identity';
import { loadConfig } from '@/server/cli/config/load-config';
import { Engine, type EngineOptions } from '@/server/engine/engine';
import { MAX_FILE_BYTES } from '@/server/platform/text/limits';
import { openCluster } from '@/server/sources/cluster/cluster-source';
import type { Target } from '@/server/sources/cluster/connect/target';
import { CHART_FILE } from '@/server/sources/files/charts';
import { openFiles } from '@/server/sources/files/files-source';
import { openDemo } from '@/server/sources/recording/demo';
import type { Source } from '@/server/sources/source';
import { SourceError } from '@/server/sources/source-error';

/** The flags that every command has. */
export type SourceOptions = {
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

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function withSourceOptions(command: Command): Command {
  const cluster = ['kubeconfig', 'context'];
  return command
    .optionsGroup('Source:')
    .option('--kubeconfig <file>', 'the kubeconfig to use (default: as kubectl finds it)')
    .option('--context <name>', 'the kubeconfig context to use (default: the current one)')
    .option('--service-account-dir <folder>', "in a pod, its token's folder (default: where Kubernetes mounts it)")
    .option('-n, --namespace <name>', 'limit namespaced kinds to this namespace (repeatable)', repeated)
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
    .optionsGroup('Options:');
}

export function auditLogOption(): Option {
  const description = "the API server's JSON audit log, to name who made each change";
  return new Option('--audit-log <path>', description).conflicts('demo');
}

/** Undefined when no source is named and there is no kubeconfig. The engine is not started yet. */
export async function createEngine(
  options: SourceOptions,
  { digestKey }: Pick<EngineOptions, 'digestKey'> = {},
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
  // The releases that deploy into the namespaces of -n are often outside them, so --desired reads the files whole as well.
  const whole = paths && namespaces.length > 0 ? options.from?.filter(canBeReadTwice) : undefined;
  const [stdin, stdinCopy] = whole?.includes('-') ? [copyOfStdin(), copyOfStdin()] : [];
  const source = await openSource(options, stdin);
  if (source === undefined) return undefined;
  const unlimited =
    whole?.length && source.info.type === 'files'
      ? await openFiles({
          paths: whole,
          namespaces: [],
          complete: Boolean(options.complete) && whole.length === options.from?.length,
          stdin: stdinCopy,
        }).catch(() => undefined)
      : undefined;
  const target = source.api?.target;
  const defaultNamespace = namespaces[0] ?? target?.namespace ?? 'default';
  return new Engine(source, {
    digestKey,
    masking: maskingFor(config),
    catalog: catalogFor(config),
    drift: { settings: config.drift, kubectlFlags: target && kubectlFlags(target, options) },
    desired: paths && { paths, namespaces, defaultNamespace, values, release, unlimited },
    auditLog: options.auditLog,
  });
}

/** A named pipe gives its content once. */
function canBeReadTwice(path: string): boolean {
  return !statSync(path, { throwIfNoEntry: false })?.isFIFO();
}

/** It buffers all of the input, since the two copies are read one after the other. */
function copyOfStdin(): NodeJS.ReadableStream {
  return process.stdin.pipe(new PassThrough({ highWaterMark: MAX_FILE_BYTES }));
}

function isChart(path: string): boolean {
  return basename(path) === CHART_FILE || existsSync(join(path, CHART_FILE));
}

/** A pasted command must reach the cluster on screen, whatever the current context is by then. */
function kubectlFlags({ context, isInCluster }: Target, { kubeconfig }: SourceOptions): string[] {
  if (isInCluster) return [];
  return [...(kubeconfig === undefined ? [] : [`--kubeconfig=${resolve(kubeconfig)}`]), `--context=${context}`];
}

async function openSource(options: SourceOptions, stdin?: NodeJS.ReadableStream): Promise<Source | undefined> {
  const { kubeconfig, context, namespace: namespaces = [], from, complete = false, demo } = options;
  if (from) return openFiles({ paths: from, namespaces, complete, stdin });
  if (complete) {
    throw new SourceError({ message: '--complete says something of files.', fix: 'Give --from as well, or drop it.' });
  }
  if (demo) return openDemo({ namespaces });
  return openCluster({
    kubeconfig,
    context,
    namespaces,
    kinds: options.kinds,
    serviceAccountFolder: options.serviceAccountDir,
  });
}
