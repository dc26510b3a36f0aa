import { once } from 'node:events';
import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { Field } from '@/lib/k8s/field';
import { tryParseJson } from '@/lib/k8s/json';
import { codeOf } from '@/server/platform/error-code';
import { isLoopback } from '@/server/platform/hosts';
import { TaskGroup } from '@/server/platform/tasks';
import type { Clock } from '@/server/platform/timing';
import { CredentialError } from './errors';
import { createAgent, proxyFromEnvironment } from './proxy';
import type { Target } from './target';
import { readPem, secureContextFor } from './trust';

const TIMEOUT_MS = 15_000;
/** An OAuth error code. Anything else in an answer is left unquoted, since it may repeat a token. */
const ERROR_CODE = /^[a-z_]{1,40}$/;
const CHECK_ISSUER = 'Check your network, and "idp-issuer-url" and "idp-certificate-authority" in the kubeconfig.';
export const SIGN_IN = 'Sign in again to get fresh tokens in the kubeconfig. A running dashboard picks them up.';

const setting = z.coerce
  .string()
  .nullish()
  .transform((value) => value || undefined);
export const loginSchema = z.object({
  'id-token': setting,
  'refresh-token': setting,
  'idp-issuer-url': setting,
  'idp-certificate-authority': setting,
  'idp-certificate-authority-data': setting,
  'client-id': setting,
  'client-secret': setting,
});

/** The `config` of a kubeconfig's `oidc` auth provider. */
export type Login = z.output<typeof loginSchema>;

export type Tokens = { idToken?: string; refreshToken?: string };
type Answer = { status: number; body: Field };
type Sending = { signal?: AbortSignal; headers?: OutgoingHttpHeaders; form?: Record<string, string> };

/**
 * The two requests of a token refresh. openid-client would refuse answers that kubectl takes, such as another spelling
 * of the issuer, and so lose a refresh token that the issuer has already rotated.
 */
export class OidcIssuer {
  private tokenEndpoint?: string;

  private constructor(
    private readonly login: Login,
    private readonly target: Target,
    private readonly clock: Clock,
  ) {}

  static async discover(login: Login, target: Target, clock: Clock, signal: AbortSignal): Promise<OidcIssuer> {
    const issuer = new OidcIssuer(login, target, clock);
    const address = `${login['idp-issuer-url']?.replace(/\/$/, '') ?? ''}/.well-known/openid-configuration`;
    const { status, body } = await issuer.send(address, { signal });
    issuer.tokenEndpoint = body.get('token_endpoint').string;
    if (issuer.tokenEndpoint === undefined) throw issuer.failure(`names no token endpoint (HTTP ${status})`);
    return issuer;
  }

  /** It cannot be aborted: once the issuer has rotated the refresh token, the answer holds the only copy. */
  async refresh(refreshToken: string): Promise<Tokens> {
    const { 'client-id': id = '', 'client-secret': secret } = this.login;
    const form = { grant_type: 'refresh_token', refresh_token: refreshToken };
    const basic = Buffer.from(`${encodeURIComponent(id)}:${encodeURIComponent(secret ?? '')}`).toString('base64');
    const inHeader = { form, headers: { Authorization: `Basic ${basic}` } };
    const inBody = { form: { ...form, client_id: id, ...(secret && { client_secret: secret }) } };
    // An issuer may take the client's credentials in only one of the two places. kubectl tries both too.
    const [first, second] = secret ? [inHeader, inBody] : [inBody, inHeader];
    let answer = await this.send(this.tokenEndpoint, first);
    const isClientRefused = answer.status >= 400 && answer.status < 500 && errorOf(answer) !== 'invalid_grant';
    if (isClientRefused) answer = await this.send(this.tokenEndpoint, second);
    const { status, body } = answer;
    if (status !== 200) {
      const fault = `does not refresh the expired token (${errorOf(answer) ?? `HTTP ${status}`})`;
      throw this.failure(fault, status >= 500 ? CHECK_ISSUER : SIGN_IN);
    }
    return { idToken: body.get('id_token').string, refreshToken: body.get('refresh_token').string || undefined };
  }

  private async send(address: string | undefined, { signal, headers, form }: Sending): Promise<Answer> {
    const { login, target, clock } = this;
    const url = address !== undefined && URL.canParse(address) ? new URL(address) : undefined;
    const isSecure = url?.protocol === 'https:';
    // Credentials never cross a network in the clear.
    if (url === undefined || !(isSecure || isLoopback(url.hostname))) throw this.failure('has no https address');
    const { env } = target;
    const agent = createAgent({ server: url.origin, proxy: proxyFromEnvironment(url, env), env }, clock);
    const life = new TaskGroup(signal);
    const cancelTimeout = clock.after(TIMEOUT_MS, life.cancel);
    try {
      const ca = await readPem(login['idp-certificate-authority'], login['idp-certificate-authority-data']);
      const request = (isSecure ? https : http).request(url, {
        agent,
        signal: life.signal,
        method: form ? 'POST' : 'GET',
        headers: {
          ...headers,
          ...(form && { 'Content-Type': 'application/x-www-form-urlencoded' }),
          Accept: 'application/json',
          'User-Agent': 'driftmap',
        },
        ...(isSecure && { secureContext: secureContextFor({ ca }, env) }),
      });
      request.on('error', () => undefined).end(form && new URLSearchParams(form).toString());
      const [response] = (await once(request, 'response', { signal: life.signal })) as [IncomingMessage];
      return { status: response.statusCode ?? 0, body: new Field(tryParseJson(await text(response))) };
    } catch (error) {
      throw this.failure(`cannot be reached (${life.signal.aborted ? 'ETIMEDOUT' : (codeOf(error) ?? 'UNKNOWN')})`);
    } finally {
      cancelTimeout();
      life.cancel();
      agent.destroy();
    }
  }

  private failure(fault: string, fix = CHECK_ISSUER): CredentialError {
    return new CredentialError({ message: `The OIDC issuer of the context "${this.target.context}" ${fault}.`, fix });
  }
}

function errorOf({ body }: Answer): string | undefined {
  return ERROR_CODE.exec(body.get('error').string ?? '')?.[0];
}
