import { setMaxListeners } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Identity } from '@/lib/api/account';
import { PrivateCookie } from './cookies';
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
  private readonly sessions: LRUCache<string, Session>;
  private readonly cookie: PrivateCookie;

  constructor(private readonly settings: SessionSettings) {
    this.sessions = new LRUCache({
      max: MOST_SESSIONS,
      ttl: Math.ceil(settings.maxAgeMs),
      ttlAutopurge: true,
      ttlResolution: 0,
      // The default clock stands still while a machine sleeps.
      perf: Date,
      dispose: ({ life }) => life.abort(),
    });
    this.cookie = new PrivateCookie('driftmap-session', settings.publicUrl);
  }

  visitOf(request: IncomingMessage): Visit | undefined {
    const key = this.cookie.read(request) ?? '';
    // An expired session ends now, since its timer stood still if the machine slept.
    if (!this.sessions.has(key)) this.sessions.delete(key);
    return this.sessions.peek(key)?.visit;
  }

  /** Always under a new name, so that a cookie planted before the sign-in is worth nothing after it. */
  begin(exchange: Exchange, identity?: Identity): void {
    this.sessions.delete(this.cookie.read(exchange.request) ?? '');
    if (identity) {
      const own = [...this.sessions].filter(([, { visit }]) => visit.identity?.user === identity.user);
      for (const [key] of own.slice(MOST_PER_USER - 1)) this.sessions.delete(key);
    }
    const [key, life] = [randomSecret(), new AbortController()];
    // Every request in flight listens, and a page makes dozens.
    setMaxListeners(0, life.signal);
    this.sessions.set(key, { visit: { identity, ended: life.signal }, life });
    this.cookie.write(exchange, key, this.settings.maxAgeMs);
  }

  readonly signOut = (exchange: Exchange): void => {
    this.sessions.delete(this.cookie.read(exchange.request) ?? '');
    this.cookie.write(exchange, '', 0);
    exchange.response.writeHead(204).end();
  };
}
