import * as client from 'openid-client';
import { SIGN_IN_PATH, SIGN_OUT_PATH } from '@/lib/api/account';
import { HttpError } from '@/lib/api/http-error';
import { log } from '@/server/platform/log';
import { ATTEMPT_MS, Attempts, type Attempt } from './attempts';
import { identityFromClaims, type ClaimMapping } from './claims';
import { PrivateCookie } from './cookies';
import { sendProviderPage, sendRefusalPage } from './pages';
import { causeOf, discover, type ProviderSettings } from './provider';
import { redirect, returnPathOf, withReturn } from './return-path';
import { randomSecret } from './secrets';
import { Sessions, type SessionSettings } from './sessions';
import type { Exchange, SignIn, SignInRoute } from './sign-in';

const START_PATH = '/auth/start';
const CALLBACK_PATH = '/auth/callback';

export type OidcSettings = ProviderSettings & ClaimMapping & SessionSettings & { scopes: readonly string[] };

/** The authorization code flow with PKCE. The provider's tokens are read once and not kept. */
export class OidcSignIn implements SignIn {
  readonly mode = 'oidc';
  readonly routes: ReadonlyMap<string, SignInRoute>;
  private readonly sessions: Sessions;
  private readonly browserCookie: PrivateCookie;
  private readonly attempts: Attempts;
  private discovery: Promise<client.Configuration> | undefined;

  constructor(private readonly settings: OidcSettings) {
    const { issuer, clientId, userClaim, userPrefix, groupsClaim, groupsPrefix } = settings;
    this.sessions = new Sessions(settings, [
      'oidc',
      issuer,
      clientId,
      userClaim,
      userPrefix,
      groupsClaim,
      groupsPrefix,
    ]);
    this.attempts = new Attempts(settings.store);
    this.browserCookie = new PrivateCookie('driftmap-sign-in', settings.publicUrl);
    this.routes = new Map<string, SignInRoute>([
      [`GET ${SIGN_IN_PATH}`, (exchange) => this.show(exchange)],
      [`GET ${START_PATH}`, (exchange) => this.start(exchange)],
      [`GET ${CALLBACK_PATH}`, (exchange) => this.finish(exchange)],
      [`POST ${SIGN_OUT_PATH}`, this.sessions.signOut],
    ]);
    // Not awaited: a wrong issuer is logged at once, but a provider that is down does not block startup.
    this.provider().catch(() => undefined);
  }

  identify({ request }: Exchange): ReturnType<SignIn['identify']> {
    return this.sessions.visitOf(request);
  }

  /** The page waits for a click. An automatic redirect to the provider would let another open tab undo a sign-out. */
  private async show(exchange: Exchange): Promise<void> {
    const returnPath = returnPathOf(exchange.query.get('return'));
    if (await this.identify(exchange)) {
      redirect(exchange.response, returnPath);
      return;
    }
    const startUrl = withReturn(this.originOf(exchange) + START_PATH, returnPath);
    sendProviderPage(exchange, new URL(this.settings.issuer).host, startUrl);
  }

  private async start(exchange: Exchange): Promise<void> {
    const returnPath = returnPathOf(exchange.query.get('return'));
    await showingRefusal(exchange, returnPath, async () => {
      const provider = await this.provider();
      // An existing cookie is reused, so that two tabs can sign in at once.
      const browser = /^[\w-]{43}$/.exec(this.browserCookie.read(exchange.request) ?? '')?.[0] ?? randomSecret();
      const redirectUri = this.originOf(exchange) + CALLBACK_PATH;
      const { state, nonce, verifier } = await this.attempts.begin(browser, { redirectUri, returnPath });
      const url = client.buildAuthorizationUrl(provider, {
        redirect_uri: redirectUri,
        scope: [...new Set(['openid', ...this.settings.scopes])].join(' '),
        code_challenge: await client.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
        state,
        nonce,
      });
      this.browserCookie.write(exchange, browser, ATTEMPT_MS);
      redirect(exchange.response, url.href);
    });
  }

  private async finish(exchange: Exchange): Promise<void> {
    const state = exchange.query.get('state') ?? '';
    const attempt = await this.attempts.take(this.browserCookie.read(exchange.request) ?? '', state);
    if (attempt === undefined) {
      const message = 'This sign-in was already used, took too long, or began in another browser.';
      sendRefusalPage(exchange, new HttpError(400, 'unknown-state', message), SIGN_IN_PATH);
      return;
    }
    await showingRefusal(exchange, attempt.returnPath, async () => {
      const claims = await this.redeem(exchange.query, attempt);
      await this.sessions.begin(exchange, identityFromClaims(claims, this.settings));
      redirect(exchange.response, attempt.returnPath);
    });
  }

  /** The library checks the ID token's signature, issuer, audience, expiry and nonce. */
  private async redeem(query: URLSearchParams, attempt: Attempt): Promise<Record<string, unknown>> {
    const provider = await this.provider();
    const url = new URL(`${attempt.redirectUri}?${query.toString()}`);
    const checks = { expectedState: attempt.state, expectedNonce: attempt.nonce, pkceCodeVerifier: attempt.verifier };
    try {
      return { ...(await client.authorizationCodeGrant(provider, url, checks)).claims() };
    } catch (error) {
      const message = `The provider's answer was not accepted: ${causeOf(error).replace(/\s+/g, ' ')}.`;
      log(`warning: a sign-in failed. ${message}`);
      throw new HttpError(401, 'sign-in-refused', message);
    }
  }

  private provider(): Promise<client.Configuration> {
    return (this.discovery ??= discover(this.settings).catch((error: unknown) => {
      this.discovery = undefined;
      const message = `The sign-in provider at ${this.settings.issuer} cannot be used: ${causeOf(error)}.`;
      log(`warning: ${message}`);
      throw new HttpError(502, 'provider-unavailable', message);
    }));
  }

  /** Without --public-url Driftmap is on loopback, and the Host has been checked. */
  private originOf({ request }: Exchange): string {
    return this.settings.publicUrl?.origin ?? `http://${request.headers.host}`;
  }
}

async function showingRefusal(exchange: Exchange, returnPath: string, step: () => Promise<void>): Promise<void> {
  try {
    await step();
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    sendRefusalPage(exchange, error, withReturn(SIGN_IN_PATH, returnPath));
  }
}
