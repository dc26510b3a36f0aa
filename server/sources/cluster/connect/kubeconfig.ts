import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import path from 'node:path';
import { unique } from '@/lib/k8s/collections';
import { listed } from '@/lib/k8s/text';
import type { ContextAddress } from '@/lib/views/fleet/remote-members';
import { SourceError } from '@/server/sources/source-error';
import { readKubeconfigFile, type KubeconfigFile } from './kubeconfig-file';
import type { Overrides } from './overrides';
import { createTarget, type Target } from './target';

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
const MOST_CONTEXTS_NAMED = 20;
/** What stands for the context's name when `--server` is all there is. */
const SERVER_CONTEXT = 'server';
/** The pod's own cluster and service account. Naming it lets a kubeconfig add other clusters. */
const IN_CLUSTER_CONTEXT = 'in-cluster';

export type KubeconfigOptions = {
  kubeconfig?: string;
  context?: string;
  env: NodeJS.Dict<string>;
  serviceAccountFolder?: string;
  overrides?: Overrides;
};

type Found = { file: string; config: KubeconfigFile };

/** Finds the cluster as kubectl does, but without the fallback to localhost:8080. Undefined if none is configured. */
export async function loadTarget(options: KubeconfigOptions): Promise<Target | undefined> {
  const found = await findFiles(options);
  const isEmpty = found.every(({ config }) => !config.contexts?.length);
  const { env, overrides, context = SERVER_CONTEXT } = options;
  if (isEmpty && overrides?.server && context === SERVER_CONTEXT) {
    return { ...createTarget({ context, cluster: {}, user: {}, env, overrides }), isFromFlags: true };
  }
  const isInClusterNamed =
    context === IN_CLUSTER_CONTEXT &&
    !found.some(({ config }) => config.contexts?.some(({ name }) => name === context));
  if (isInClusterNamed || (isEmpty && !options.kubeconfig && !options.context)) {
    const target = await inClusterTarget(options);
    if (target) return target;
  }
  if (found.length > 0) return selectContext(found, options);
  if (!options.context) return undefined;
  throw new SourceError({
    message: `There is no kubeconfig in which to find the context "${options.context}".`,
    fix: 'Name one with --kubeconfig or KUBECONFIG.',
  });
}

export async function contextNames(options: KubeconfigOptions): Promise<string[]> {
  const found = await findFiles(options);
  return unique(found.flatMap(({ config }) => config.contexts ?? []).map(({ name }) => name)).sort();
}

/** Each context with its cluster's name and server. No credential is read. */
export async function contextAddresses(options: KubeconfigOptions): Promise<ContextAddress[]> {
  const configs = (await findFiles(options)).map(({ config }) => config);
  const clusters = configs.flatMap((config) => config.clusters ?? []);
  return configs
    .flatMap((config) => config.contexts ?? [])
    .map(({ name, context }) => {
      const server = clusters.find((each) => each.name === context?.cluster)?.cluster?.server;
      return { context: name, cluster: context?.cluster, server };
    });
}

async function findFiles({ kubeconfig, env }: KubeconfigOptions): Promise<Found[]> {
  const named = kubeconfig ? [kubeconfig] : unique((env.KUBECONFIG ?? '').split(path.delimiter).filter(Boolean));
  const home = env.HOME || env.USERPROFILE || homedir();
  const found: Found[] = [];
  for (const file of named.length > 0 ? named : [path.join(home, '.kube', 'config')]) {
    const config = await readKubeconfigFile(file);
    if (config) found.push({ file, config });
  }
  if (found.length > 0 || named.length === 0) return found;
  throw new SourceError(
    kubeconfig
      ? { message: `The kubeconfig ${kubeconfig} does not exist.`, fix: 'Check the path given to --kubeconfig.' }
      : {
          message: `KUBECONFIG names no file that exists: ${named.join(', ')}.`,
          fix: 'Correct KUBECONFIG, or unset it to use ~/.kube/config.',
        },
  );
}

/** Across files, the first definition of a name wins whole. */
function selectContext(found: Found[], { context: wanted, env, overrides }: KubeconfigOptions): Target {
  const files = listed(found.map(({ file }) => file));
  const configs = found.map(({ config }) => config);
  const contexts = configs.flatMap((config) => config.contexts ?? []);
  const name = wanted || configs.map((config) => config['current-context']).find(Boolean);
  const entry = contexts.find((context) => context.name === name);
  if (entry === undefined) {
    const known = listed(unique(contexts.map((context) => context.name)), MOST_CONTEXTS_NAMED);
    throw new SourceError({
      message: name ? `There is no context "${name}" in ${files}.` : `No current context is set in ${files}.`,
      fix: known
        ? `Choose one with --context. The contexts are: ${known}.`
        : 'It has no contexts at all. Fetch a kubeconfig from your cluster, or try Driftmap with --demo.',
    });
  }

  const { namespace, cluster: ownCluster, user: ownUser } = entry.context ?? {};
  const { cluster: clusterName = ownCluster, user: userName = ownUser } = overrides ?? {};
  const dangling = (what: 'cluster' | 'user', missing = ''): SourceError =>
    new SourceError({
      message: `${overrides?.[what] ? `--${what}` : `The context "${entry.name}"`} names the ${what} "${missing}", which is not defined in ${files}.`,
      fix: `Add that ${what}, or choose another context with --context.`,
    });
  const cluster = configs.flatMap((config) => config.clusters ?? []).find((each) => each.name === clusterName);
  if (cluster === undefined) throw dangling('cluster', clusterName);
  const users = found.flatMap(({ file, config }) => (config.users ?? []).map((each) => ({ ...each, file })));
  const user = users.find((each) => each.name === userName);
  const needsUser = userName !== undefined && !cluster.cluster?.server?.startsWith('http:');
  if (user === undefined && needsUser) throw dangling('user', userName);
  const userOrigin = user?.user?.['auth-provider'] && { file: path.resolve(user.file), name: user.name };
  return createTarget({
    context: entry.name,
    namespace,
    cluster: cluster.cluster ?? {},
    user: user?.user ?? {},
    userOrigin,
    env,
    overrides,
  });
}

async function inClusterTarget(options: KubeconfigOptions): Promise<Target | undefined> {
  const { env, serviceAccountFolder: folder = SERVICE_ACCOUNT_FOLDER } = options;
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = path.join(folder, 'token');
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const namespace = await readFile(path.join(folder, 'namespace'), 'utf8').catch(() => '');
  const target = createTarget({
    context: IN_CLUSTER_CONTEXT,
    namespace: env.POD_NAMESPACE || namespace.trim() || undefined,
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      'certificate-authority': path.join(folder, 'ca.crt'),
    },
    user: { tokenFile },
    env,
    overrides: options.overrides,
  });
  return { ...target, isInCluster: true };
}
