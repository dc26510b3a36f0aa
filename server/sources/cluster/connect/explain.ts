import type { Problem } from '@/lib/k8s/source-event';
import { errorMessage } from '@/lib/k8s/text';
import { codeOf } from '@/server/platform/error-code';
import { ApiError, CredentialError } from './errors';
import type { ClusterEntry } from './kubeconfig-file';
import type { Target } from './target';

const CHECK_ADDRESS = 'Check "server" in the kubeconfig, or choose another cluster with --context.';
const CHECK_NETWORK = 'Check your network or VPN, and that the cluster admits your address.';
const SIGN_IN = 'Sign in again or fetch a fresh kubeconfig. A running dashboard picks it up.';

/** Why a cluster as a whole cannot be read, and what to do about it. */
export function explainFailure(error: unknown, target: Target): Problem {
  if (error instanceof CredentialError) return error.problem;
  return error instanceof ApiError ? explainAnswer(error, target) : explainSilence(error, target);
}

function explainAnswer({ status, message }: ApiError, { server, context, proxy }: Target): Problem {
  if (status === 401) {
    return {
      message: `${server} does not accept the credentials of the context "${context}" (HTTP 401).`,
      fix: SIGN_IN,
    };
  }
  if (status === 403) {
    return {
      message: `${server} refuses to say what it serves (${message}).`,
      fix: `Check that the context "${context}" has credentials, and the right to any impersonation that it asks for.`,
    };
  }
  if (status === 407) {
    return {
      message: 'The proxy wants credentials (HTTP 407).',
      fix: 'Put them in its URL: http://USER:PASSWORD@HOST.',
    };
  }
  if (status === 400 && server.startsWith('http:')) {
    return {
      message: `${server} refuses plain HTTP (${message}).`,
      fix: 'Try https:// in "server" of the kubeconfig.',
    };
  }
  if (status === 429 || status >= 500) {
    return {
      message: `${server}${proxy ? ', or the proxy before it,' : ''} is not able to answer (${message}).`,
      fix: 'The API server may be starting or overloaded. If this lasts, check the control plane.',
    };
  }
  return { message: `${server} does not answer as a Kubernetes API server (${message}).`, fix: CHECK_ADDRESS };
}

function explainSilence(error: unknown, { server, proxy, cluster }: Target): Problem {
  const code = codeOf(error) ?? '';
  const detail = errorMessage(error);
  // The proxy's URL may hold a password.
  const peer = proxy ? `the proxy ${new URL(proxy).host} (on the way to ${server})` : server;
  const checkProxy = proxy && 'Check "proxy-url" in the kubeconfig, or HTTPS_PROXY and NO_PROXY.';

  if (code === 'ECONNREFUSED') {
    return {
      message: `The connection to ${peer} was refused.`,
      fix: checkProxy ?? `Start the cluster, or the tunnel to it. ${CHECK_ADDRESS}`,
    };
  }
  if (code === 'ENOTFOUND' || code.startsWith('EAI_')) {
    return {
      message: `The host name of ${peer} was not found in DNS.`,
      fix: checkProxy ?? `Check your network or VPN, and that the cluster still exists. ${CHECK_ADDRESS}`,
    };
  }
  if (code === 'ETIMEDOUT') {
    return { message: `The connection to ${peer} timed out: ${detail}.`, fix: checkProxy ?? CHECK_NETWORK };
  }
  if (code === 'MALFORMED') {
    return { message: `${server} does not answer as a Kubernetes API server: ${detail}.`, fix: CHECK_ADDRESS };
  }
  return (
    explainTls(code, detail, server, cluster) ?? {
      message: `Could not reach ${peer}: ${detail}.`,
      fix: checkProxy ?? CHECK_NETWORK,
    }
  );
}

function explainTls(code: string, detail: string, server: string, cluster: ClusterEntry): Problem | undefined {
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return {
      message: `The TLS certificate of ${server} is for another name. ${detail}`,
      fix: 'Set "tls-server-name" in the kubeconfig to a name that the certificate has.',
    };
  }
  if (code === 'CERT_HAS_EXPIRED' || code === 'CERT_NOT_YET_VALID') {
    return {
      message: `The TLS certificate of ${server} is not valid today: ${detail}.`,
      fix: "Check this computer's clock, or renew the cluster's certificates.",
    };
  }
  if (/alert.*(certificate|unknown.ca)/i.test(`${code} ${detail}`)) {
    return { message: `${server} does not accept the TLS client certificate.`, fix: SIGN_IN };
  }
  if (/CERT|SIGNATURE/.test(code) && !(cluster['certificate-authority'] ?? cluster['certificate-authority-data'])) {
    return {
      message: `The TLS certificate of ${server} is not signed by an authority that this system trusts: ${detail}.`,
      fix: 'Set "certificate-authority" in the kubeconfig, or name a file of roots in SSL_CERT_FILE.',
    };
  }
  if (/CERT|SIGNATURE/.test(code)) {
    return {
      message: `The TLS certificate of ${server} is not signed by the kubeconfig's authority: ${detail}.`,
      fix: 'If the cluster was recreated, fetch its kubeconfig again. Otherwise correct "certificate-authority".',
    };
  }
  if (code === 'EPROTO' || code.startsWith('ERR_SSL_')) {
    return {
      message: `The TLS handshake with ${server} failed.`,
      fix: 'Check the port, and whether it serves http://.',
    };
  }
  return undefined;
}
