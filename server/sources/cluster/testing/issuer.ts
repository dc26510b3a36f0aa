import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';
import { newKey } from '@/server/http/auth/testing/provider';
import { certificateFor } from './servers';

const SECRET = 'a secret+with/odd:characters';
/** By client id, how each one must authenticate. */
const CLIENTS = { basic: 'client_secret_basic', post: 'client_secret_post', public: 'none' } as const;
const SCOPE = 'openid offline_access';

/** A real OpenID provider over TLS. Each refresh token works once, and a second use revokes the whole login. */
export async function startIssuer() {
  const pair = await certificateFor('127.0.0.1');
  const server = createServer(pair);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(url, {
    clients: Object.entries(CLIENTS).map(([id, method]) => ({
      client_id: id,
      ...(method !== 'none' && { client_secret: SECRET }),
      token_endpoint_auth_method: method,
      grant_types: ['authorization_code', 'refresh_token'],
      redirect_uris: [url],
    })),
    jwks: { keys: [newKey().export({ format: 'jwk' })] },
    cookies: { keys: ['test'] },
    features: { devInteractions: { enabled: false } },
    rotateRefreshToken: true,
    ttl: { AccessToken: 600, Grant: 3600, IdToken: 600, RefreshToken: 3600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
  });
  let refreshes = 0;
  provider.on('grant.success', () => refreshes++);
  const controls: { beforeAnswer?: () => Promise<unknown> } = {};
  provider.use(async (context, next) => {
    await next();
    if (context.path === '/token') await controls.beforeAnswer?.();
  });
  const handle = provider.callback();
  server.on('request', (request, response) => void handle(request, response));
  const expiredToken = ['{}', '{"exp":1}', 'signed'].map((part) => Buffer.from(part).toString('base64url')).join('.');

  /** A kubeconfig's user for `ann`, whose ID token has expired. */
  async function signIn(clientId: keyof typeof CLIENTS) {
    const grant = new provider.Grant({ accountId: 'ann', clientId });
    grant.addOIDCScope(SCOPE);
    const client = (await provider.Client.find(clientId))!;
    const issued = { accountId: 'ann', client, grantId: await grant.save(), scope: SCOPE, gty: 'authorization_code' };
    const config = {
      'idp-issuer-url': url,
      'idp-certificate-authority-data': btoa(pair.cert),
      'client-id': clientId,
      ...(clientId !== 'public' && { 'client-secret': SECRET }),
      'id-token': expiredToken,
      'refresh-token': await new provider.RefreshToken(issued).save(),
    };
    return { 'auth-provider': { name: 'oidc', config } };
  }

  const stop = () => server.close().closeAllConnections();
  return { url, cert: pair.cert, expiredToken, controls, signIn, refreshes: () => refreshes, stop };
}
