import { LRUCache } from 'lru-cache';
import { derivedSecret, randomSecret } from './secrets';
import type { SignInStore } from './sign-in-store';

export const ATTEMPT_MS = 10 * 60_000;
const MOST_ATTEMPTS = 10_000;

type Target = { redirectUri: string; returnPath: string };
/** A sign-in in progress at the OpenID provider. */
export type Attempt = Target & { state: string; nonce: string; verifier: string };

/**
 * The provider may send the browser back to another replica. The nonce and the verifier are derived from the secret in
 * the browser's cookie, so only that browser can finish an attempt, and the store holds no secret.
 */
export class Attempts {
  /** Attempts held in memory, for when there is no database or it is down. */
  private readonly own = new LRUCache<string, Target>({ max: MOST_ATTEMPTS, ttl: ATTEMPT_MS, perf: Date });

  constructor(private readonly store?: SignInStore) {}

  async begin(browser: string, target: Target): Promise<Attempt> {
    const state = randomSecret();
    const record = { key: keyOf(browser, state), json: JSON.stringify(target), expires: Date.now() + ATTEMPT_MS };
    const isStored = await this.store?.save('attempt', record).then(
      () => true,
      () => false,
    );
    if (!isStored) this.own.set(record.key, target);
    return attemptOf(browser, state, target);
  }

  /** An attempt can be taken only once, which prevents replay. */
  async take(browser: string, state: string): Promise<Attempt | undefined> {
    const key = keyOf(browser, state);
    const own = this.own.get(key);
    this.own.delete(key);
    if (own) return attemptOf(browser, state, own);
    const record = await this.store?.take(key).catch(() => undefined);
    return record && record.expires > Date.now()
      ? attemptOf(browser, state, JSON.parse(record.json) as Target)
      : undefined;
  }
}

function keyOf(browser: string, state: string): string {
  return derivedSecret(browser, `attempt ${state}`);
}

function attemptOf(browser: string, state: string, target: Target): Attempt {
  const [nonce, verifier] = [derivedSecret(browser, `nonce ${state}`), derivedSecret(browser, `verifier ${state}`)];
  return { ...target, state, nonce, verifier };
}
