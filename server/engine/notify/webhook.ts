// One request to a receiver. The URL is a credential, so no error includes any part of the URL or the response.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { webhookUrl, type NotifyEntry } from '@/lib/config/notify';
import { codeOf } from '@/server/platform/error-code';
import { SYSTEM_CLOCK } from '@/server/platform/timing';
import { createAgent, proxyFromEnvironment } from '@/server/sources/cluster/connect/proxy';
import { secureContextFor } from '@/server/sources/cluster/connect/trust';

const TIMEOUT_MS = 10_000;

/** `cause` continues a sentence that names the receiver. */
export type Failure = { cause: string; retryAfterMs?: number };

/** The file is read each time, so that a rotated Secret needs no restart. */
export async function urlOf({ url, urlFile, urlEnv, format }: NotifyEntry): Promise<URL | Failure> {
  let text = url ?? (urlEnv === undefined ? undefined : process.env[urlEnv]);
  try {
    if (urlFile !== undefined) text = await readFile(urlFile, 'utf8');
  } catch (error) {
    return { cause: `has a urlFile that cannot be read (${codeOf(error) ?? 'UNKNOWN'})` };
  }
  if (text === undefined) return { cause: `names the variable ${urlEnv ?? ''}, which is not set` };
  const found = webhookUrl(text.trim());
  if (found === undefined) return { cause: `has a ${urlFile ? 'urlFile' : 'urlEnv'} that holds no http or https URL` };
  if (format === 'alertmanager' && found.pathname === '/') found.pathname = '/api/v2/alerts';
  return found;
}

/** Undefined on success. Node's HTTP client follows no redirects, so only the configured URL is called. */
export async function post(url: URL, body: object): Promise<Failure | undefined> {
  const { env } = process;
  const isSecure = url.protocol === 'https:';
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let agent: http.Agent | undefined;
  try {
    agent = createAgent({ server: url.origin, proxy: proxyFromEnvironment(url, env), env }, SYSTEM_CLOCK);
    const request = (isSecure ? https : http).request(url, {
      agent,
      signal,
      method: 'POST',
      headers: { 'Content-Type': 'application/json', 'User-Agent': 'driftmap' },
      ...(isSecure && { secureContext: secureContextFor({}, env) }),
    });
    request.on('error', () => undefined).end(JSON.stringify(body));
    const [response] = (await once(request, 'response', { signal })) as [IncomingMessage];
    return failureOf(response.on('error', () => undefined));
  } catch (error) {
    return { cause: `cannot be reached (${signal.aborted ? 'ETIMEDOUT' : (codeOf(error) ?? 'UNKNOWN')})` };
  } finally {
    agent?.destroy();
  }
}

function failureOf({ statusCode = 0, headers }: IncomingMessage): Failure | undefined {
  if (statusCode >= 200 && statusCode < 300) return undefined;
  const isRedirect = statusCode >= 300 && statusCode < 400;
  const asked = headers['retry-after'] ?? '';
  return {
    cause: `answers HTTP ${statusCode}${isRedirect ? ', and redirects are not followed' : ''}`,
    retryAfterMs: /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now() || undefined,
  };
}
