import { ACCOUNT_HEADER, SIGN_IN_PATH, type Account } from '@/lib/api/account';
import { HttpError } from '@/lib/api/http-error';
import { issueTicket, LOCAL_VISIT, type Visit } from './identity';
import { sendRefusalPage } from './pages';
import { redirect, returnPathOf, withReturn } from './return-path';
import { isForPage, type Exchange, type SignIn } from './sign-in';

/**
 * Authenticates a request, and aborts it when its sign-in ends. Undefined if it was redirected to sign in, or refused.
 */
export async function admit(exchange: Exchange, signIn: SignIn | undefined): Promise<Visit | undefined> {
  const { request, response } = exchange;
  const visit = signIn ? await identify(exchange, signIn) : LOCAL_VISIT;
  // A ticket is released on the response's close event, so an already closed response would leak one.
  if (visit === undefined || response.closed) return undefined;
  const ticket = issueTicket(visit);
  const account: Account | undefined = signIn && { mode: signIn.mode, ...visit.identity };
  Object.assign(request.headers, ticket.headers, {
    [ACCOUNT_HEADER]: account ? encodeURIComponent(JSON.stringify(account)) : '',
  });
  response.once('close', ticket.release);
  if (signIn) {
    // Done here once, so that every stream and download ends with the sign-in.
    const cutOff = (): void => void response.destroy();
    visit.ended.addEventListener('abort', cutOff);
    response.once('close', () => visit.ended.removeEventListener('abort', cutOff));
  }
  return visit;
}

async function identify(exchange: Exchange, signIn: SignIn): Promise<Visit | undefined> {
  const { request, response } = exchange;
  const isPage = isForPage(request);
  try {
    const visit = await signIn.identify(exchange);
    if (visit) return visit;
    if (!isPage) {
      const hint = signIn.mode === 'token' ? ', or send the token as "Authorization: Bearer"' : '';
      throw new HttpError(401, 'signed-out', `Sign in at ${SIGN_IN_PATH}${hint}.`);
    }
    redirect(response, withReturn(SIGN_IN_PATH, returnPathOf(request.url ?? '/')));
  } catch (error) {
    if (signIn.mode === 'token') response.setHeader('WWW-Authenticate', 'Bearer realm="Driftmap"');
    if (!isPage || !(error instanceof HttpError)) throw error;
    sendRefusalPage(exchange, error);
  }
  return undefined;
}
