import { generateKeyPairSync, sign, type KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';

type Claims = Record<string, unknown>;
/** Claims to put in the ID token in place of the provider's, and a key to sign it with in place of its own. */
export type Tampering = { claims?: Claims; key?: KeyObject };

export const CLIENT = { id: 'driftmap', secret: 'client-secret-9d41-never-logged' };
export const PUBLIC_CLIENT_ID = 'driftmap-public';

const LOGIN_FORM = '<!doctype html><title>Provider</title><form><label>Login <input name="login"></label></form>';

export const newKey = () => generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;

/** A real OpenID provider on loopback, at which any login is `LOGIN@example.com` in the group `on-call`. */
export async function startProvider() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const ownKey = newKey();
  const controls: { tampering?: Tampering; isDown?: boolean; metadata?: Claims } = {};
  // A native client's loopback redirect may have any port, and the dashboard's is not known yet.
  const client = { application_type: 'native' as const, redirect_uris: ['http://127.0.0.1/auth/callback'] };
  const provider = new Provider(issuer, {
    clients: [
      { ...client, client_id: CLIENT.id, client_secret: CLIENT.secret },
      { ...client, client_id: PUBLIC_CLIENT_ID, token_endpoint_auth_method: 'none' },
    ],
    jwks: { keys: [ownKey.export({ format: 'jwk' })] },
    cookies: { keys: ['test'] },
    pkce: { required: () => true },
    claims: { email: ['email', 'email_verified'], profile: ['groups'] },
    conformIdTokenClaims: false,
    // Its own login page loads fonts from another host.
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, email_verified: true, groups: ['on-call'] }),
    }),
  });

  provider.use(async (context, next) => {
    if (controls.isDown) return context.throw(503, { expose: true });
    if (context.path.startsWith('/interaction/')) {
      const accountId = context.query.login;
      if (typeof accountId !== 'string') return void Object.assign(context, { type: 'html', body: LOGIN_FORM });
      const { params } = await provider.interactionDetails(context.req, context.res);
      const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
      grant.addOIDCScope(String(params.scope));
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      context.redirect(await provider.interactionResult(context.req, context.res, result));
      return;
    }
    await next();
    const body = context.body as Claims;
    if (context.path.startsWith('/.well-known/')) Object.assign(body, controls.metadata);
    if (context.path === '/token' && controls.tampering && typeof body.id_token === 'string') {
      body.id_token = signedAgain(body.id_token, { key: ownKey, ...controls.tampering });
    }
  });
  const handle = provider.callback();
  server.on('request', (request, response) => void handle(request, response));
  return { issuer, controls, stop: () => server.close().closeAllConnections() };
}

function signedAgain(token: string, { claims, key }: Tampering & { key: KeyObject }) {
  const [header, payload = ''] = token.split('.');
  const changed = { ...(JSON.parse(Buffer.from(payload, 'base64url').toString()) as Claims), ...claims };
  const signed = `${header}.${Buffer.from(JSON.stringify(changed)).toString('base64url')}`;
  return `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
}
