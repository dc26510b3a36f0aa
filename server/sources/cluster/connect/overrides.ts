import { resolve } from 'node:path';
import type { ClusterEntry, UserEntry } from './kubeconfig-file';

/** kubectl's flags that replace parts of a context. */
export type Overrides = {
  cluster?: string;
  user?: string;
  server?: string;
  certificateAuthority?: string;
  insecureSkipTlsVerify?: boolean;
  tlsServerName?: string;
  token?: string;
  clientCertificate?: string;
  clientKey?: string;
  as?: string;
  asGroup?: string[];
  asUid?: string;
  /** In milliseconds. With 0, Driftmap's own deadlines apply. */
  requestTimeout?: number;
};

/**
 * The flags that also apply to other contexts. An address or credential is for one cluster, and must reach no other.
 */
export function forOtherContexts({ as, asGroup, asUid, requestTimeout }: Overrides): Overrides {
  return { as, asGroup, asUid, requestTimeout };
}

export function overriddenCluster(entry: ClusterEntry, flags: Overrides = {}): ClusterEntry {
  const { server, certificateAuthority, insecureSkipTlsVerify, tlsServerName } = flags;
  return {
    ...entry,
    // As in client-go, `--server` discards the kubeconfig's `tls-server-name`.
    ...(server && { server, 'tls-server-name': undefined }),
    ...(tlsServerName && { 'tls-server-name': tlsServerName }),
    ...((certificateAuthority ?? insecureSkipTlsVerify) && {
      'certificate-authority': certificateAuthority && resolve(certificateAuthority),
      'certificate-authority-data': undefined,
      'insecure-skip-tls-verify': insecureSkipTlsVerify,
    }),
  };
}

/**
 * A credential flag replaces the context's credential. kubectl sends both, so an admin certificate would override a
 * restricted token.
 */
export function overriddenUser(entry: UserEntry, flags: Overrides = {}): UserEntry {
  const { token, clientCertificate, clientKey, as, asGroup, asUid } = flags;
  const credential = {
    token,
    'client-certificate': clientCertificate && resolve(clientCertificate),
    'client-key': clientKey && resolve(clientKey),
  };
  return {
    ...((token ?? clientCertificate) ? { ...impersonationOf(entry), ...credential } : entry),
    ...(as && { as }),
    ...(asGroup && { 'as-groups': asGroup }),
    ...(asUid && { 'as-uid': asUid }),
  };
}

export function impersonationOf(user: UserEntry): UserEntry {
  return {
    as: user.as,
    'as-uid': user['as-uid'],
    'as-groups': user['as-groups'],
    'as-user-extra': user['as-user-extra'],
  };
}
