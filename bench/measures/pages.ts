import type { Page } from '@playwright/test';
import type { Figures } from '@/bench/figures';
import { HOME } from '@/bench/probe';
import { whenShown, withTab, type Stage } from '@/bench/stage';
import { median, timed } from '@/bench/statistics';

const ROUNDS = 3;
const DEPLOYMENT = `apps/Deployment/${HOME}/api-0`;
const SEARCHES = ['w', 'checkout-1', 'deploy/web', '10.128.3.4', 'app=ledger-2', 'state:degraded', 'no-such-thing'];

/** Each page, what shows that it is drawn, and the link that leads to it from the page before. */
const PAGES = [
  { path: '/', shows: 'main h1 ~ section', link: 'nav a[href="/"]' },
  { path: '/hierarchy', shows: 'main [data-category]', link: 'nav a[href="/hierarchy"]' },
  { path: '/hierarchy?kind=core/Pod', shows: 'main [data-object-id]' },
  { path: '/drift', shows: 'main a[href^="/drift"] .tabular-nums:not(:empty)', link: 'nav a[href="/drift"]' },
  { path: '/timeline', shows: 'main li[data-entry]', link: 'nav a[href="/timeline"]' },
  { path: '/controllers', shows: 'main [data-controller]', link: 'nav a[href="/controllers"]' },
  { path: '/map', shows: '.react-flow__node', link: 'nav a[href="/map"]' },
  { path: `/map?namespace=${HOME}`, shows: `.react-flow__node [data-object-id="${DEPLOYMENT}"]` },
  { path: `/map?focus=${DEPLOYMENT}&selected=${DEPLOYMENT}`, shows: `[data-object-id="core/Service/${HOME}/api-0"]` },
];

export type Detail = (what: string, milliseconds: number) => void;

/** Each time is the median of three, and each figure that of the slowest page. */
export async function measurePages(stage: Stage, detail: Detail): Promise<Figures> {
  const { browser, dashboard } = stage;
  // The timeline needs something to list. An annotation would raise the generation, which no controller here observes.
  await stage.lab.kubectl(['-n', HOME, 'label', '--overwrite', 'deployment/api-0', `measured=${Date.now()}`]);
  const [cold, warm] = [PAGES.map((): number[] => []), PAGES.map((): number[] => [])];
  let heap = 0;
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, { path, shows }] of PAGES.entries()) {
      const open = async (page: Page): Promise<number> => {
        const start = Date.now();
        await page.goto(dashboard.url + path, { waitUntil: 'commit' });
        return (await whenShown(page, shows)) - start;
      };
      cold[index]?.push(await withTab(browser, open));
    }
    await withTab(browser, async (page) => {
      await page.goto(`${dashboard.url}/map?namespace=default`);
      await whenShown(page, '.react-flow__node');
      for (const [index, each] of PAGES.entries()) warm[index]?.push(await navigate(page, each));
      const session = await page.context().newCDPSession(page);
      heap = Math.max(heap, (await session.send('Runtime.getHeapUsage')).usedSize / 1e6);
    });
  }
  const slowest = (how: string, times: number[][]): number => {
    for (const [index, { path }] of PAGES.entries()) detail(`${how} ${path}`, median(times[index] ?? []));
    return Math.max(...times.map(median));
  };
  const search = await slowestSearch(stage, detail);
  return { coldPage: slowest('cold', cold), navigation: slowest('navigation', warm), heap, search };
}

/** Within a page, a link only pushes its URL. */
async function navigate(page: Page, { path, shows, link }: (typeof PAGES)[number]): Promise<number> {
  // A person looks at a page before leaving it.
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 500)));
  const start = await page.evaluate(
    (to) => {
      const now = Date.now();
      if (to.link === undefined) {
        History.prototype.pushState.call(history, null, '', to.path);
        dispatchEvent(new PopStateEvent('popstate'));
      } else document.querySelector<HTMLElement>(to.link)?.click();
      return now;
    },
    { path, link },
  );
  return (await whenShown(page, shows)) - start;
}

async function slowestSearch({ dashboard }: Stage, detail: Detail): Promise<number> {
  let slowest = 0;
  for (const text of SEARCHES) {
    const times: number[] = [];
    const ask = (): Promise<unknown> => dashboard.json(`/api/v1/search?q=${encodeURIComponent(text)}`);
    while (times.length < ROUNDS) times.push(await timed(ask));
    detail(`search ${text}`, median(times));
    slowest = Math.max(slowest, median(times));
  }
  return slowest;
}
