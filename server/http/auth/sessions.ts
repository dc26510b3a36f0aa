import { setMaxListeners } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Identity } from '@/lib/api/account';
import { PrivateCookie } from './cookies';
import type { Visit } from './identity';
import { derivedSecret, randomSecret } from './secrets';
import { SessionSync } from './session-sync';
import type { Exchange } from './sign-in';
import type { SignInStore, StoredSignIn } from './sign-in-store';

const MOST_SESSIONS = 10_000;
/** Stops one user from evicting everyone else's sessions. */
const MOST_PER_USER = 20;

type Session = { visit: Visit; life: AbortController };
export type SessionSettings = { maxAgeMs: number; publicUrl: URL | undefined; store?: SignInStore };

/**
 * The sessions, in memory and in the database if there is one. The cookie is only a random id, so signing out revokes
 * it.
 */
export class Sessions {
  private readonly sessions: LRUCache<string, Session>;
  private readonly cookie: PrivateCookie;
  private readonly sync?: SessionSync;

  /** `terms` are the settings that a sign-in depends on, such as the token. Stored sessions end when these change. */
  constructor(
    private readonly settings: SessionSettings,
    private readonly terms: unknown[] = [],
  ) {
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
    this.sync = settings.store && new SessionSync(settings.store, (...args) => this.adopt(...args));
  }

  async visitOf(request: IncomingMessage): Promise<Visit | undefined> {
    const secret = this.cookie.read(request);
    if (!secret) return undefined;
    await this.sync?.catchUp();
    const key = this.keyOf(secret);
    // Delete an expired session here, since its timer does not run while the machine sleeps.
    if (!this.sessions.has(key)) this.sessions.delete(key);
    return this.sessions.peek(key)?.visit;
  }

  /** Always issues a new session id, which prevents session fixation. */
  async begin(exchange: Exchange, identity?: Identity): Promise<void> {
    const { maxAgeMs } = this.settings;
    this.endOwn(exchange);
    if (identity) {
      const own = [...this.sessions].filter(([, { visit }]) => visit.identity?.user === identity.user);
      for (const [key] of own.slice(MOST_PER_USER - 1)) this.end(key);
    }
    const secret = randomSecret();
    const record = { key: this.keyOf(secret), json: JSON.stringify({ identity }), expires: Date.now() + maxAgeMs };
    this.add(record);
    this.sync?.note(record.key, record);
    this.cookie.write(exchange, secret, maxAgeMs);
    await this.sync?.catchUp();
  }

  readonly signOut = async (exchange: Exchange): Promise<void> => {
    await this.sync?.catchUp();
    this.endOwn(exchange);
    await this.sync?.catchUp();
    this.cookie.write(exchange, '', 0);
    exchange.response.writeHead(204).end();
  };

  private keyOf(secret: string): string {
    return derivedSecret(secret, JSON.stringify([this.terms, this.settings.maxAgeMs]));
  }

  private add({ key, json, expires }: StoredSignIn): void {
    const [life, ttl] = [new AbortController(), Math.ceil(expires - Date.now())];
    const { identity } = JSON.parse(json) as Pick<Visit, 'identity'>;
    // Every request in flight adds a listener, and a page makes dozens of requests.
    setMaxListeners(0, life.signal);
    if (ttl > 0) this.sessions.set(key, { visit: { identity, ended: life.signal }, life }, { ttl });
  }

  private endOwn({ request }: Exchange): void {
    this.end(this.keyOf(this.cookie.read(request) ?? ''));
  }

  private end(key: string): void {
    if (this.sessions.delete(key)) this.sync?.note(key, undefined);
  }

  private adopt(records: readonly StoredSignIn[], isUnsent: (key: string) => boolean): void {
    const stored = new Set(records.map(({ key }) => key));
    for (const key of [...this.sessions.keys()]) if (!stored.has(key) && !isUnsent(key)) this.sessions.delete(key);
    for (const record of records) if (!this.sessions.has(record.key) && !isUnsent(record.key)) this.add(record);
  }
}
