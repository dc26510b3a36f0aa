import { accessSync, constants } from 'node:fs';
import { codeOf } from '@/server/platform/error-code';
import { isLoopback } from '@/server/platform/hosts';
import { SourceError } from '@/server/sources/source-error';
import type { ClusterEntry, UserEntry } from './kubeconfig-file';
import { impersonationOf, overriddenCluster, overriddenUser, type Overrides } from './overrides';
import { proxyFromEnvironment } from './proxy';

/** A validated kubeconfig context: the server, the route to it, and the user. */
export type Target = {
  context: string;
  /** The target uses the pod's service account, and is not a kubeconfig context. */
  isInCluster?: true;
  /** The target comes from `--server` alone, without a kubeconfig. */
  isFromFlags?: true;
  namespace: string;
  /** With its path prefix, if it has one, and no closing slash. */
  server: string;
  proxy?: string;
  cluster: ClusterEntry;
  user: UserEntry;
  /** For an auth provider, which saves its tokens: the kubeconfig that defines the user, and the user's name. */
  userOrigin?: { file: string; name: string };
  env: NodeJS.Dict<string>;
  /** From `--request-timeout`. It replaces the deadline of each request. */
  timeoutMs?: number;
};

type Entries = Pick<Target, 'context' | 'cluster' | 'user' | 'userOrigin' | 'env'> & {
  namespace?: string;
  overrides?: Overrides;
};
type Invalid = (fault: string, fix: string) => SourceError;

export function createTarget(entries: Entries): Target {
  const { context, namespace = 'default', userOrigin, env, overrides } = entries;
  const [cluster, user] = [overriddenCluster(entries.cluster, overrides), overriddenUser(entries.user, overrides)];
  const invalid: Invalid = (fault, fix) => new SourceError({ message: `The context "${context}" ${fault}.`, fix });

  const authority = cluster['certificate-authority'] ?? cluster['certificate-authority-data'];
  const impliesTls = authority ?? cluster['insecure-skip-tls-verify'];
  const url = parseUrl(cluster.server, impliesTls ? 'https' : 'http', /^https?:$/);
  if (url === undefined) {
    throw invalid('has no valid server URL', 'Set "server" of its cluster to a URL such as https://HOST:6443.');
  }
  const proxyText = cluster['proxy-url'] ?? proxyFromEnvironment(url, env);
  const proxy = parseUrl(proxyText, 'http', /^(https?|socks5h?):$/);
  if (proxyText !== undefined && proxy === undefined) {
    const setting = cluster['proxy-url'] ? '"proxy-url" of its cluster' : 'HTTPS_PROXY or HTTP_PROXY';
    throw invalid('has a proxy that is not a valid URL', `Set ${setting} to an http, https or socks5 URL.`);
  }

  // Credentials never cross a network in the clear.
  const isPrivate = url.protocol === 'https:' || (isLoopback(url.hostname) && proxy === undefined);
  const target: Target = {
    context,
    namespace,
    server: url.origin + url.pathname.replace(/\/+$/, ''),
    proxy: proxy?.href,
    cluster,
    user: isPrivate ? user : impersonationOf(user),
    userOrigin,
    env,
    ...(overrides?.requestTimeout ? { timeoutMs: overrides.requestTimeout } : {}),
  };
  checkSettings(target, invalid);
  checkFiles(target, invalid);
  return target;
}

function parseUrl(text: string | undefined, defaultScheme: string, protocols: RegExp): URL | undefined {
  if (text === undefined) return undefined;
  const full = text.includes('://') ? text : `${defaultScheme}://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  return url && protocols.test(url.protocol) ? url : undefined;
}

function checkSettings({ cluster, user }: Target, invalid: Invalid): void {
  if (
    cluster['insecure-skip-tls-verify'] &&
    (cluster['certificate-authority'] ?? cluster['certificate-authority-data'])
  ) {
    throw invalid('has both a certificate authority and insecure-skip-tls-verify', 'Remove one of the two.');
  }
  if (
    (user['client-certificate'] ?? user['client-certificate-data']) &&
    !(user['client-key'] ?? user['client-key-data'])
  ) {
    throw invalid('has a client certificate without its key', 'Add "client-key" or "client-key-data" to its user.');
  }
  if (!user.as && (user['as-uid'] || user['as-groups']?.length || Object.keys(user['as-user-extra'] ?? {}).length)) {
    throw invalid('impersonates groups, a uid or extras without a user', 'Add "as" to its user, or give --as.');
  }
  const provider = user['auth-provider']?.name;
  if (provider !== undefined && provider !== 'oidc') {
    throw invalid(
      `uses the auth provider "${provider}", which Kubernetes has removed`,
      'Fetch a kubeconfig with an exec plugin, such as gke-gcloud-auth-plugin or kubelogin.',
    );
  }
}

function checkFiles({ cluster, user }: Target, invalid: Invalid): void {
  const files = {
    'certificate-authority': cluster['certificate-authority'],
    'client-certificate': user['client-certificate'],
    'client-key': user['client-key'],
    tokenFile: user.token ? undefined : user.tokenFile,
  };
  for (const [key, file] of Object.entries(files)) {
    try {
      if (file !== undefined) accessSync(file, constants.R_OK);
    } catch (error) {
      // The error omits the path, since people often paste the key itself there.
      const fault = codeOf(error) === 'EACCES' ? 'may not be read' : 'does not exist';
      throw invalid(`names a "${key}" file that ${fault}`, `Restore the file, or correct "${key}" in the kubeconfig.`);
    }
  }
}
