import { text } from 'node:stream/consumers';
import { SIGN_IN_PATH, SIGN_OUT_PATH } from '@/lib/api/account';
import { HttpError } from '@/lib/api/http-error';
import { sendTokenPage } from './pages';
import { redirect, returnPathOf } from './return-path';
import { isSameSecret } from './secrets';
import { Sessions, type SessionSettings } from './sessions';
import { bearerOf, endingAfter, type SignIn, type SignInRoute } from './sign-in';

/** One shared secret: a browser exchanges it for a cookie, and a program sends it with each request. */
export function tokenSignIn(token: string, settings: SessionSettings): SignIn {
  const sessions = new Sessions(settings, ['token', token]);

  const show: SignInRoute = async (exchange) => {
    const returnPath = returnPathOf(exchange.query.get('return'));
    if (await sessions.visitOf(exchange.request)) redirect(exchange.response, returnPath);
    else sendTokenPage(exchange, returnPath, { wasWrong: false });
  };

  const submit: SignInRoute = async (exchange) => {
    const returnPath = returnPathOf(exchange.query.get('return'));
    const given = new URLSearchParams(await text(exchange.request)).get('token') ?? '';
    if (!isSameSecret(given.trim(), token)) {
      sendTokenPage(exchange, returnPath, { wasWrong: true });
      return;
    }
    await sessions.begin(exchange);
    redirect(exchange.response, returnPath);
  };

  return {
    mode: 'token',
    routes: new Map([
      [`GET ${SIGN_IN_PATH}`, show],
      [`POST ${SIGN_IN_PATH}`, submit],
      [`POST ${SIGN_OUT_PATH}`, sessions.signOut],
    ]),
    async identify({ request, response }) {
      const bearer = bearerOf(request);
      if (bearer !== undefined && isSameSecret(bearer, token)) {
        return { ended: endingAfter(settings.maxAgeMs, response) };
      }
      // The cookie is checked first, since a gateway may add its own bearer token to a browser's requests.
      const visit = await sessions.visitOf(request);
      if (visit || bearer === undefined) return visit;
      throw new HttpError(401, 'wrong-token', 'The bearer token is not the one that Driftmap was started with.');
    },
  };
}
