import * as client from 'openid-client';
import { isLoopback } from '@/server/platform/hosts';

const TIMEOUT_SECONDS = 10;

export type ProviderSettings = { issuer: string; clientId: string; clientSecret?: string };

/** Codes, secrets and keys cross a network only under TLS. */
export function isPrivateChannel(url: URL): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname));
}

export async function discover({ issuer, clientId, clientSecret }: ProviderSettings): Promise<client.Configuration> {
  const url = new URL(issuer);
  // Without non-repudiation checks, openid-client relies on TLS and does not verify an ID token's signature.
  const execute = [client.enableNonRepudiationChecks];
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- marked so only to stand out; this is for loopback
  if (url.protocol === 'http:') execute.push(client.allowInsecureRequests);
  const options = { execute, timeout: TIMEOUT_SECONDS };
  const provider = await client.discovery(url, clientId, undefined, authenticationWith(clientSecret), options);
  for (const name of ['authorization_endpoint', 'token_endpoint', 'jwks_uri'] as const) {
    const endpoint = provider.serverMetadata()[name] ?? '';
    if (!URL.canParse(endpoint) || !isPrivateChannel(new URL(endpoint))) {
      throw new Error(`its ${name} is not an https address`);
    }
  }
  return provider;
}

/** Prefers client_secret_post, since providers disagree on how Basic credentials are escaped. */
function authenticationWith(secret: string | undefined): client.ClientAuth {
  if (secret === undefined) return client.None();
  return (server, ...rest) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    const authenticate = takesPost ? client.ClientSecretPost(secret) : client.ClientSecretBasic(secret);
    authenticate(server, ...rest);
  };
}

/** The library's errors carry tokens and claims beside their messages, so only messages and OAuth codes are taken. */
export function causeOf(error: unknown): string {
  if (error instanceof client.AuthorizationResponseError || error instanceof client.ResponseBodyError) {
    return `it answered ${error.error}${error.error_description ? ` (${error.error_description})` : ''}`.slice(0, 300);
  }
  if (error instanceof client.WWWAuthenticateChallengeError) return 'it does not accept the client id and secret';
  if (!(error instanceof Error)) return 'the cause is unknown';
  if (error.cause instanceof Response) return `${error.message} (HTTP ${error.cause.status})`;
  // A SyntaxError is left out, since it quotes the response, which may hold a token.
  const hasDeeperCause = error.cause instanceof Error && !(error.cause instanceof SyntaxError);
  return (hasDeeperCause && causeOf(error.cause)) || error.message;
}
