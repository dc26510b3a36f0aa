import { Field } from '@/lib/k8s/field';
import { tryParseJson } from '@/lib/k8s/json';
import { codeOf } from '@/server/platform/error-code';
import type { Clock } from '@/server/platform/timing';
import { SourceError } from '@/server/sources/source-error';
import { CredentialError } from './errors';
import { readKubeconfigFile } from './kubeconfig-file';
import { saveTokens, withLock } from './kubeconfig-tokens';
import { loginSchema, OidcIssuer, SIGN_IN, type Login } from './oidc-issuer';
import type { Target } from './target';

/**
 * kubectl refreshes 10 seconds before expiry. This smaller margin lets a running kubectl refresh first, which avoids a
 * race.
 */
const EXPIRY_MARGIN_MS = 5000;

type IdToken = { token: string; renewAt: number };

/**
 * The ID token of the `oidc` auth provider, refreshed if it has expired. The kubeconfig is the only place where tokens
 * are kept, and kubectl shares it. Many issuers accept a refresh token once, and revoke the whole login on a second use.
 * So the file is read again before a refresh, and the new tokens are saved to it.
 */
export async function oidcToken(target: Target, clock: Clock, signal: AbortSignal): Promise<IdToken> {
  const { context, userOrigin } = target;
  const ifValid = ({ 'id-token': token }: Login): IdToken | undefined =>
    token !== undefined && clock.now() < renewAtOf(token) ? { token, renewAt: renewAtOf(token) } : undefined;
  const refreshTokenOf = ({ 'refresh-token': token }: Login): string => {
    if (token !== undefined) return token;
    const message = `The OIDC token of the context "${context}" has expired, and there is no refresh token.`;
    throw new CredentialError({ message, fix: SIGN_IN });
  };

  const login = await readLogin(target);
  const valid = ifValid(login);
  if (valid) return valid;
  refreshTokenOf(login);
  if (userOrigin === undefined) throw new Error('An auth provider comes only from a kubeconfig.');
  const issuer = await OidcIssuer.discover(login, target, clock, signal);
  const { file } = userOrigin;
  try {
    return await withLock(file, signal, async () => {
      // Another Driftmap process may have refreshed the token while it held the lock.
      const latest = await readLogin(target);
      const refreshed = ifValid(latest);
      if (refreshed) return refreshed;
      const spent = refreshTokenOf(latest);
      const { idToken, refreshToken = spent } = await issuer.refresh(spent);
      await saveTokens(file, spent, { idToken, refreshToken });
      if (idToken !== undefined) return { token: idToken, renewAt: renewAtOf(idToken) };
      throw new CredentialError({
        message: `The OIDC issuer of the context "${context}" gave no ID token for the refresh token.`,
        fix: 'Sign in again, with the scope "openid".',
      });
    });
  } catch (error) {
    if (error instanceof CredentialError || codeOf(error) === undefined) throw error;
    throw new CredentialError({
      message: `The OIDC token of the context "${context}" has expired, and a new one cannot be saved to ${file} (${codeOf(error)}).`,
      fix: 'Make the kubeconfig and its folder writable, as kubectl needs them to be too.',
    });
  }
}

async function readLogin({ user, userOrigin }: Target): Promise<Login> {
  const original = loginSchema.parse(user['auth-provider']?.config ?? {});
  try {
    const users = userOrigin && (await readKubeconfigFile(userOrigin.file))?.users;
    const entry = users?.find(({ name }) => name === userOrigin?.name);
    const latest = loginSchema.parse(entry?.user?.['auth-provider']?.config ?? {});
    const isSame = (['idp-issuer-url', 'client-id'] as const).every((key) => latest[key] === original[key]);
    // The entry is gone, or is now for another cluster. The old ID token is still good until it expires.
    return entry && isSame ? latest : { ...original, 'refresh-token': undefined };
  } catch (error) {
    throw error instanceof SourceError ? new CredentialError(error.problem) : error;
  }
}

/** The API server checks the signature. A token without `exp` counts as expired, as in kubectl. */
function renewAtOf(token: string): number {
  const claims = new Field(tryParseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()));
  return (claims.get('exp').number ?? 0) * 1000 - EXPIRY_MARGIN_MS;
}
