import { SIGN_IN_PATH } from '@/lib/api/account';
import type { HttpError } from '@/lib/api/http-error';
import { escapeHtml, sendPage } from './page-shell';
import { withReturn } from './return-path';
import type { Exchange } from './sign-in';

export function sendTokenPage(exchange: Exchange, returnPath: string, { wasWrong }: { wasWrong: boolean }): void {
  const fault = '<p id="fault" class="fault" role="alert">That is not the token. Check it and try again.</p>';
  sendPage(exchange, {
    status: wasWrong ? 401 : 200,
    title: titleFor(exchange),
    body: `<p>Ask whoever runs this Driftmap for its access token. If that is you and you set none, it was printed at the start.</p>
<form method="post" action="${escapeHtml(withReturn(SIGN_IN_PATH, returnPath))}">
<label for="token">Access token</label>
<input id="token" name="token" type="password" autocomplete="current-password" required autofocus${
      wasWrong ? ' aria-invalid="true" aria-describedby="fault"' : ''
    }>
${wasWrong ? fault : ''}<button class="action">Sign in</button>
</form>`,
  });
}

export function sendProviderPage(exchange: Exchange, provider: string, startUrl: string): void {
  sendPage(exchange, {
    status: 200,
    title: titleFor(exchange),
    body: `<p>Use your account at <strong>${escapeHtml(provider)}</strong>. You will see what your roles in the cluster let you read.</p>
<a class="action" href="${escapeHtml(startUrl)}" autofocus>Sign in</a>`,
  });
}

/** `retryUrl` is left out where signing in again cannot help. */
export function sendRefusalPage(exchange: Exchange, { status, message }: HttpError, retryUrl?: string): void {
  const retry =
    retryUrl === undefined ? '' : `<a class="action" href="${escapeHtml(retryUrl)}" autofocus>Try again</a>`;
  sendPage(exchange, {
    status,
    title: 'Driftmap could not sign you in',
    body: `<p class="cause" role="alert">${escapeHtml(message)}</p>
<p>If this keeps happening, pass the message on to whoever runs this Driftmap.</p>${retry}`,
  });
}

export function sendLocalRefusalPage(exchange: Exchange, wayIn: string): void {
  const paragraphs = wayIn.split(/(?<=\.) /).map((sentence) => `<p>${escapeHtml(sentence)}</p>`);
  sendPage(exchange, { status: 401, title: 'Only for the user who started it', body: paragraphs.join('\n') });
}

function titleFor({ query }: Exchange): string {
  return query.has('signed-out') ? 'You are signed out' : 'Sign in to Driftmap';
}
