import { SIGN_OUT_PATH, SIGNED_OUT_URL } from '@/lib/api/account';

/** Prevents a reload loop behind a proxy that serves pages but refuses their API requests. */
const BETWEEN_RELOADS_MS = 10_000;

let isLeaving = false;

/** Reloading the page leads through Driftmap's or a proxy's sign-in, and then back here. */
export function signInAgain(): void {
  const [arrival] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  if (isLeaving || (arrival?.type === 'reload' && performance.now() < BETWEEN_RELOADS_MS)) return;
  location.reload();
}

export async function signOut(): Promise<void> {
  // Signing out closes this page's stream, which must not trigger a second reload.
  isLeaving = true;
  const response = await fetch(SIGN_OUT_PATH, { method: 'POST' }).catch(() => undefined);
  isLeaving = response?.ok === true;
  if (!isLeaving) throw new Error('The server did not confirm it, so you are still signed in.');
  location.assign(SIGNED_OUT_URL);
}
