import type { IncomingMessage } from 'node:http';
import { parse } from 'cookie';
import type { Exchange } from './sign-in';

export function readCookie({ headers }: IncomingMessage, name: string): string | undefined {
  return parse(headers.cookie ?? '')[name];
}

/** A cookie that scripts cannot read. It is Lax, so that a link from a chat or the provider's redirect carries it. */
export class PrivateCookie {
  constructor(
    private readonly name: string,
    private readonly publicUrl: URL | undefined,
  ) {}

  read(request: IncomingMessage): string | undefined {
    return readCookie(request, this.nameFor(request));
  }

  write({ request, response }: Exchange, value: string, maxAgeMs: number): void {
    const flags = `Path=/; Max-Age=${Math.ceil(maxAgeMs / 1000)}; HttpOnly; SameSite=Lax`;
    const secure = this.isBehindTls(request) ? '; Secure' : '';
    response.appendHeader('Set-Cookie', `${this.nameFor(request)}=${value}; ${flags}${secure}`);
  }

  /**
   * `__Host-` stops a sibling domain from setting the cookie. Cookies ignore ports, so two dashboards need two names.
   */
  private nameFor(request: IncomingMessage): string {
    const port = /:(\d+)$/.exec(request.headers.host ?? '')?.[1];
    return `${this.isBehindTls(request) ? '__Host-' : ''}${this.name}${port === undefined ? '' : `-${port}`}`;
  }

  /** X-Forwarded-Proto need not be trusted: a client that lies only makes its own cookie stricter. */
  private isBehindTls({ headers }: IncomingMessage): boolean {
    return this.publicUrl?.protocol === 'https:' || /^https\b/i.test(String(headers['x-forwarded-proto']));
  }
}
