// All navigation goes through this file. Next's router has nothing to fetch, and after a reload its requests race with
// Back and Forward. Next patches `history` but not its prototype, and ignores entries without its own state.
const NAVIGATED = 'driftmap:navigated';

export function navigate(href: string, options?: { replace: boolean }): void {
  History.prototype[options?.replace ? 'replaceState' : 'pushState'].call(history, null, '', href);
  window.dispatchEvent(new Event(NAVIGATED));
}

/** Calls `listener` at once and after each change of URL. Returns the unsubscribe function. */
export function followUrl(listener: () => void): () => void {
  const events = [NAVIGATED, 'popstate'];
  for (const event of events) window.addEventListener(event, listener);
  // Removes Next's state from the initial history entry, so that Next's router ignores it.
  navigate(window.location.href, { replace: true });
  return () => {
    for (const event of events) window.removeEventListener(event, listener);
  };
}
