import { readFile } from 'node:fs/promises';
import { validateHeaderValue, type OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
import { codeOf } from '@/server/platform/error-code';
import { TaskGroup } from '@/server/platform/tasks';
import { decodeText } from '@/server/platform/text/decode-text';
import { Backoff, type Clock } from '@/server/platform/timing';
import { CredentialError } from './errors';
import { runExecPlugin } from './exec-plugin';
import type { UserEntry } from './kubeconfig-file';
import { oidcToken } from './oidc-login';
import type { Target } from './target';
import { readPem, type Pems } from './trust';

/** Token and certificate files are rotated in place. */
const REREAD_FILES_MS = 60_000;
/** A plugin's credential is renewed this long before it expires, but kept for at least this long. */
const EXPIRY_MARGIN_MS = 10_000;

/** All that a request needs to be trusted, and to trust the server. */
export type Credential = {
  options: Pems & Pick<RequestOptions, 'auth' | 'servername' | 'rejectUnauthorized'>;
  headers: OutgoingHttpHeaders;
  renewAt: number;
};

/** Obtains one credential for any number of concurrent requests, and renews it when it expires or is refused. */
export class Credentials {
  private current?: Credential;
  private pending?: Promise<Credential>;
  private failure?: CredentialError;
  private tasks = new TaskGroup();
  /**
   * Backs off renewals that keep being rejected, since a plugin may open a browser and an OIDC issuer may lock the
   * account.
   */
  private readonly backoff: Backoff;
  private restUntil = 0;

  constructor(
    private readonly target: Target,
    private readonly clock: Clock,
  ) {
    this.backoff = new Backoff(clock, 1000, (target.user.exec ?? target.user['auth-provider']) ? 30_000 : 1000);
  }

  async get(): Promise<Credential> {
    if (this.current && this.clock.now() < this.current.renewAt) return this.current;
    if (this.failure && this.clock.now() < this.restUntil) throw this.failure;
    return (this.pending ??= this.renew().finally(() => (this.pending = undefined)));
  }

  accepted(): void {
    this.backoff.reset();
    this.restUntil = 0;
  }

  /** Records a 401. True if another credential may be available, so that the request is worth retrying. */
  refused(credential: Credential): boolean {
    if (credential !== this.current) return true;
    if (this.clock.now() < this.restUntil) return false;
    this.current = undefined;
    this.restUntil = this.clock.now() + this.backoff.next();
    return true;
  }

  /** Has the files read again for the next request. What a plugin issued is kept until it expires or is refused. */
  rereadFiles(): void {
    if (this.target.user.exec === undefined) this.current = undefined;
  }

  /** Ends a plugin that is still running. */
  close(): void {
    this.tasks.cancel();
    this.tasks = new TaskGroup();
  }

  /** Resolves once no credential is being obtained. */
  async settled(): Promise<void> {
    await this.pending?.catch(() => undefined);
  }

  private async renew(): Promise<Credential> {
    this.failure = undefined;
    try {
      this.current = await this.obtain(this.tasks.signal);
      return this.current;
    } catch (error) {
      this.restUntil = this.clock.now() + this.backoff.next();
      this.failure = error instanceof CredentialError ? error : unusable(this.target, error);
      throw this.failure;
    }
  }

  private async obtain(signal: AbortSignal): Promise<Credential> {
    const { target, clock } = this;
    const { user } = target;
    const [options, headers] = [await requestOptions(target), impersonationHeaders(user)];
    let token = await readToken(user);
    let renewAt = clock.now() + REREAD_FILES_MS;
    // As in kubectl, a static credential takes precedence over an auth provider or a plugin.
    if (user['auth-provider'] && !token && !options.auth) {
      const issued = await oidcToken(target, clock, signal);
      token = issued.token;
      // If the local clock is ahead, every token looks expired. The margin avoids a refresh on every request.
      renewAt = Math.min(renewAt, issued.renewAt > clock.now() ? issued.renewAt : clock.now() + EXPIRY_MARGIN_MS);
    } else if (user.exec && !token && !options.cert && !options.auth) {
      const issued = await runExecPlugin({ exec: user.exec, target, clock, signal });
      ({ token, cert: options.cert, key: options.key } = issued);
      renewAt = Math.max(issued.expiresAt - EXPIRY_MARGIN_MS, clock.now() + EXPIRY_MARGIN_MS);
    }
    if (token) {
      headers.Authorization = `Bearer ${token.trim()}`;
      validateHeaderValue('Authorization', headers.Authorization);
    }
    // Fail early, with a specific error, if the key is malformed or does not match the certificate.
    if (options.cert) createSecureContext({ cert: options.cert, key: options.key });
    return { options, headers, renewAt };
  }
}

async function requestOptions({ cluster, user }: Target): Promise<Credential['options']> {
  return {
    ca: await readPem(cluster['certificate-authority'], cluster['certificate-authority-data']),
    cert: await readPem(user['client-certificate'], user['client-certificate-data']),
    key: await readPem(user['client-key'], user['client-key-data']),
    auth: user.username ? `${user.username}:${user.password ?? ''}` : undefined,
    servername: cluster['tls-server-name'] || undefined,
    rejectUnauthorized: cluster['insecure-skip-tls-verify'] !== true,
  };
}

async function readToken({ token, tokenFile }: UserEntry): Promise<string | undefined> {
  if (tokenFile === undefined) return token;
  try {
    return decodeText(await readFile(tokenFile)).trim() || token;
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

function impersonationHeaders(user: UserEntry): OutgoingHttpHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  const entries: [string, (string | undefined)[]][] = [
    ['Impersonate-User', [user.as]],
    ['Impersonate-Uid', [user['as-uid']]],
    ['Impersonate-Group', user['as-groups'] ?? []],
    ...extras.map(([key, values]): [string, string[]] => [`Impersonate-Extra-${encodeURIComponent(key)}`, values]),
  ];
  const headers: OutgoingHttpHeaders = {};
  for (const [name, values] of entries) {
    // Node writes headers as Latin-1, and the server reads them as UTF-8.
    const encoded = values.flatMap((value) => (value ? [Buffer.from(value).toString('latin1')] : []));
    if (encoded.length > 0) headers[name] = encoded;
  }
  return headers;
}

/** Gives the error's code alone, since its text may quote a key. */
function unusable({ context }: Target, error: unknown): CredentialError {
  const code = codeOf(error);
  return new CredentialError({
    message: `The credentials of the context "${context}" cannot be used${code ? ` (${code})` : ''}.`,
    fix: 'Check its token, certificate and key, or sign in again to get a fresh kubeconfig.',
  });
}
