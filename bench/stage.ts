import type { Browser, Page } from '@playwright/test';
import type { Dashboard } from '@/e2e/support/dashboard';
import type { Lab } from '@/lab/lab';
import type { ShapeName } from './cluster/shapes';

/** A seeded cluster, with a synced dashboard on it. `command` is that dashboard's script, if it is another checkout's. */
export type Stage = { shape: ShapeName; lab: Lab; dashboard: Dashboard; browser: Browser; command?: string };

const PATIENCE_MS = 120_000;

/** A tab with an empty cache, as on a first visit. */
export async function withTab<T>(browser: Browser, use: (page: Page) => Promise<T>): Promise<T> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(PATIENCE_MS);
  try {
    // tsx wraps named functions in this helper, also those that run in the page.
    await page.addInitScript('globalThis.__name = (value) => value');
    return await use(page);
  } finally {
    await page.close();
  }
}

/** The time, by the page's own clock, at which the DOM first has a match. */
export function whenShown(page: Page, selector: string): Promise<number> {
  return page.evaluate(
    ({ wanted, patience }) =>
      new Promise<number>((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error(`${location.href} never showed ${wanted}`)), patience);
        const check = (): void => {
          if (document.querySelector(wanted) === null) return;
          resolve(Date.now());
          observer.disconnect();
          clearTimeout(timer);
        };
        const observer = new MutationObserver(check);
        observer.observe(document, { subtree: true, childList: true, attributes: true });
        check();
      }),
    { wanted: selector, patience: PATIENCE_MS },
  );
}
