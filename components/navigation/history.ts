// The one way to navigate. All data comes from the stream, so Next's router has nothing to fetch, and after a reload its
// requests race with Back and Forward. It patches `history`, but not the prototype, and ignores entries without its state.
const NAVIGATED = 'driftmap:navigated';

export function navigate(href: string, options?: { replace: boolean }): void {
  History.prototype[options?.replace ? 'replaceState' : 'pushState'].call(history, null, '', href);
  window.dispatchEvent(new Event(NAVIGATED));
}

/** Calls `listener` at once and after each change of URL. Returns a function that ends that. */
export function followUrl(listener: () => void): () => void {
  const events = [NAVIGATED, 'popstate'];
  for (const event of events) window.addEventListener(event, listener);
  // Takes the entry that the page was loaded with away from Next.
  navigate(window.location.href, { replace: true });
  return () => {
    for (const event of events) window.removeEventListener(event, listener);
  };
}
