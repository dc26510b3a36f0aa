import type { Locator, Page } from '@playwright/test';
import { PAGES } from '@/components/navigation/pages';
import { SHORTCUTS } from '@/components/navigation/shortcuts';
import { card, expect, inspector, offlineTest as test } from './fixtures';
import { axe } from './support/axe';

const WEB = 'apps/Deployment/shop/web';
const ON_WEB = `/map?focus=${WEB}&selected=${WEB}`;
const SIZES = [
  { width: 390, height: 844 },
  { width: 820, height: 1180 },
  { width: 1920, height: 1080 },
  { width: 1280, height: 720 },
];

/** Each screen, and something that shows only once it has its data. Those that go wrong on purpose are last. */
const SCREENS: Record<string, string> = {
  '/': '[data-incident]',
  '/map': '[data-object-id="core/Namespace/_/shop"]',
  [`/map?namespace=shop&selected=${WEB}`]: '[aria-label="Spec beside status"]',
  [`${ON_WEB}&as=list&tab=relations`]: 'tr[data-object-id="core/Service/shop/web"]',
  [`${ON_WEB}&lens=ownership&tab=yaml`]: '.react-flow [data-object-id^="apps/ReplicaSet"]',
  '/hierarchy': '[data-kind="core/Pod"]',
  '/hierarchy?category=networking': '[data-kind="discovery.k8s.io/EndpointSlice"]',
  [`/hierarchy?kind=core/Service&selected=${WEB}&tab=impact`]: '[role=row][data-object-id]',
  [`/drift?selected=apps/Deployment/shop/cart&tab=drift`]: 'main :text("spec.replicas")',
  '/fleet': '[data-matrix-row]',
  '/compare': ':text("Choose two sides")',
  '/compare?namespace=shop&left=at%3D2m': '[data-workload]',
  [`/preview?delete=${WEB}`]: '[data-change=deleted]',
  '/releases': 'main :text("web")',
  [`/timeline?object=${WEB}&selected=${WEB}&tab=events`]: 'main :text("rollout")',
  [`/controllers?q=statefulset&controller=statefulset-controller&selected=${WEB}&tab=access`]:
    '[aria-label="What it writes"]',
  [`/controllers?section=posture&namespace=monitoring&selected=${WEB}&tab=history`]:
    ':text("No NetworkPolicy selects")',
  '/learn': ':text("Learn your way around")',
  [`/map?namespace=nowhere&selected=${WEB}&tab=logs`]: ':text("Nothing in nowhere")',
  '/map?lens=none': ':text("cannot be shown")',
  '/nowhere': ':text("There is no such page")',
};

/** Goes there as a link inside the app would, without loading the page again. */
async function visit(page: Page, href: string): Promise<void> {
  await page.evaluate((to) => {
    History.prototype.pushState.call(history, null, '', to);
    dispatchEvent(new PopStateEvent('popstate'));
  }, href);
  await page.waitForURL((url) => url.pathname + url.search === href);
}

/** All of axe's rules in light, and in dark the only ones that colour can change. */
async function seriousViolations(page: Page): Promise<string[]> {
  const light = await axe(page).analyze();
  await page.emulateMedia({ colorScheme: 'dark' });
  const dark = await axe(page).withRules(['color-contrast', 'link-in-text-block']).analyze();
  await page.emulateMedia({ colorScheme: 'light' });
  return [...light.violations, ...dark.violations]
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary ?? ''}`));
}

/** What scrolls or is cut off sideways. The map pans, code scrolls, and an ellipsis says that there is more. */
function sidewaysOverflow(page: Page): Promise<string[]> {
  return page.evaluate(() =>
    [...document.querySelectorAll('html, body *')]
      .filter((element) => {
        if (element.clientWidth <= 1 || element.scrollWidth <= element.clientWidth + 1) return false;
        const { overflowX, textOverflow } = getComputedStyle(element);
        if ((overflowX === 'visible' && element.localName !== 'html') || textOverflow === 'ellipsis') return false;
        const isCode = element.matches('pre, code, input') || element.querySelector(':scope > div > div > pre');
        return !isCode && !element.closest('.react-flow, :has(> .react-flow)');
      })
      .map((element) => element.outerHTML.slice(0, 200)),
  );
}

async function tabTo(page: Page, target: Locator): Promise<void> {
  await expect(target).toBeAttached();
  for (let presses = 0; presses < 100; presses++) {
    await page.keyboard.press('Tab');
    if (await target.evaluate((element) => element === document.activeElement)) break;
  }
  await expect(target).toBeFocused();
}

test('every page is accessible, fits four sizes, and works by keyboard', async ({ page, demo }) => {
  const { keyboard } = page;
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto(demo.url);
  await expect(page.locator('[data-incident]').first()).toBeVisible();

  await test.step('the first Tab offers to skip to the page', async () => {
    await keyboard.press('Tab');
    await expect(page.getByRole('link', { name: 'Skip to the page' })).toBeInViewport();
    await keyboard.press('Enter');
    await keyboard.press('Tab');
    await expect(page.locator('[data-incident] a').first()).toBeFocused();
    await expect(page.locator(':focus')).toHaveCSS('outline-style', 'solid');
  });

  await test.step('? lists every shortcut', async () => {
    await keyboard.press('?');
    const terms = page.getByRole('dialog', { name: 'Keyboard shortcuts' }).getByRole('term');
    await expect(terms).toHaveText(Object.values(SHORTCUTS).map(({ does }) => does));
    expect.soft(await seriousViolations(page)).toEqual([]);
    await keyboard.press('Escape');
    await expect(terms).toHaveCount(0);
  });

  await test.step('search leads to a map, and the keys into the inspector and back', async () => {
    await keyboard.press('/');
    await keyboard.type('deploy/web');
    await expect(page.getByRole('option').first()).toContainText('web');
    expect.soft(await seriousViolations(page)).toEqual([]);
    await keyboard.press('Enter');
    const service = card(page, 'core/Service/shop/web').getByRole('link', { name: 'web', exact: true });
    await tabTo(page, service);
    await keyboard.press('Enter');
    await expect(inspector(page)).toContainText('Service in shop');
    await expect(inspector(page).getByRole('tab', { name: 'State' })).toBeVisible();
    await keyboard.press('i');
    await keyboard.press('ArrowRight');
    await expect(page).toHaveURL(/tab=relations/);
    await keyboard.press('Escape');
    await expect(inspector(page)).toHaveCount(0);
    await expect(service).toBeFocused();
  });

  await test.step('the viewport jumps under reduced motion', async () => {
    const viewport = page.locator('.react-flow__viewport');
    const left = (): Promise<number> => viewport.evaluate(({ style }) => new DOMMatrix(style.transform).e);
    const start = await left();
    const places = await viewport.evaluateHandle((element) => {
      const seen = new Set<string>();
      new MutationObserver(() => seen.add(element.style.transform)).observe(element, { attributes: true });
      return seen;
    });
    await keyboard.press('Shift+ArrowLeft');
    await expect.poll(left).toBeCloseTo(start + 160, 1);
    expect(await places.evaluate((seen) => seen.size)).toBe(1);
  });

  await test.step('the list has what the map draws, and stays from level to level', async () => {
    await visit(page, '/map?namespace=shop');
    await expect(card(page, 'apps/StatefulSet/shop/postgres')).toBeVisible();
    const drawn = await page.locator('.react-flow__node').count();
    await keyboard.press('v');
    const list = page.getByRole('table', { name: 'Cards of the map' });
    await expect(list.getByRole('rowheader')).toHaveCount(drawn);
    const row = (name: string): Locator => list.locator(`tr[data-object-id="apps/Deployment/shop/${name}"]`);
    await expect(row('recommendations')).toContainText(/degraded.*Missing ConfigMap recommendations-config/);
    await expect(row('web')).toContainText(/Calls.*Deployment catalog.*inferred.*Routed from.*Ingress shop/);
    await tabTo(page, row('web').getByRole('link', { name: 'Open web on the map' }));
    await keyboard.press('Enter');
    await expect(list.getByRole('rowheader').nth(0)).toHaveText('Deployment web');
  });

  await test.step('a digit opens each page, and controllers come worst first', async () => {
    for (const [index, { path, title }] of PAGES.entries()) {
      await keyboard.press(String(index + 1));
      await expect(page.getByRole('navigation', { name: 'Pages' }).locator('[aria-current]')).toContainText(title);
      if (path === '/controllers') await expect(page.locator('[data-controller]').first()).toContainText('loop');
    }
    const paths = Object.keys(SCREENS).map((href) => href.split('?')[0]);
    expect(paths).toEqual(expect.arrayContaining(PAGES.map(({ path }) => path)));
  });

  for (const [href, shows] of Object.entries(SCREENS)) {
    await test.step(href, async () => {
      await visit(page, href);
      await expect(page.locator(shows).first()).toBeVisible();
      await expect(page.getByText('Loading…')).toHaveCount(0);
      for (const size of SIZES) {
        await page.setViewportSize(size);
        await expect.poll(() => sidewaysOverflow(page), `${href} at ${size.width}`).toEqual([]);
      }
      expect.soft(await seriousViolations(page), href).toEqual([]);
      expect.soft(await page.evaluate(() => document.getAnimations().length), href).toBe(0);
    });
  }
});
