import { setMaxListeners } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Identity } from '@/lib/api/account';
import { PrivateCookie } from './cookies';
import { ExpiringMap } from './expiring-map';
import type { Visit } from './identity';
import { randomSecret } from './secrets';
import type { Exchange } from './sign-in';

const MOST_SESSIONS = 10_000;
/** So that one user cannot push everyone else out. */
const MOST_PER_USER = 20;

type Session = { visit: Visit; life: AbortController };
export type SessionSettings = { maxAgeMs: number; publicUrl: URL | undefined };

/** Who is signed in, in memory alone. The cookie is a random name for an entry here, so signing out really ends it. */
export class Sessions {
  private readonly sessions: ExpiringMap<Session>;
  private readonly cookie: PrivateCookie;

  constructor(private readonly settings: SessionSettings) {
    this.sessions = new ExpiringMap(settings.maxAgeMs, MOST_SESSIONS, ({ life }) => life.abort());
    this.cookie = new PrivateCookie('driftmap-session', settings.publicUrl);
  }

  visitOf(request: IncomingMessage): Visit | undefined {
    return this.sessions.get(this.cookie.read(request) ?? '')?.visit;
  }

  /** Always under a new name, so that a cookie planted before the sign-in is worth nothing after it. */
  begin(exchange: Exchange, identity?: Identity): void {
    this.sessions.delete(this.cookie.read(exchange.request) ?? '');
    if (identity) {
      const own = this.sessions.keysWhere(({ visit }) => visit.identity?.user === identity.user);
      for (const key of own.slice(0, 1 - MOST_PER_USER)) this.sessions.delete(key);
    }
    const [key, life] = [randomSecret(), new AbortController()];
    // Every request in flight listens, and a page makes dozens.
    setMaxListeners(0, life.signal);
    this.sessions.add(key, { visit: { identity, ended: life.signal }, life });
    this.cookie.write(exchange, key, this.settings.maxAgeMs);
  }

  readonly signOut = (exchange: Exchange): void => {
    this.sessions.delete(this.cookie.read(exchange.request) ?? '');
    this.cookie.write(exchange, '', 0);
    exchange.response.writeHead(204).end();
  };
}
