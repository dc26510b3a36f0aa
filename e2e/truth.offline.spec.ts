// What a screen says must be true of its source, on the page, in an export and on a phone.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { app, CRASHING, make, node, ownedBy, service } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { formatTime } from '@/lib/k8s/text';
import type { Timeline } from '@/lib/views/timeline/timeline';
import { card, expect, inspector, offlineTest as test } from './fixtures';
import { panel } from './support/learn';

const WEB = 'apps/Deployment/shop/web';
const SECRET = 'core/Secret/shop/api-key';
const TEAMS = ['team-1', 'team-2', 'team-10'];
const ROUTED = Array.from({ length: 9 }, (_, index) => `app-${index}`);
const DECLARED = {
  [LAST_APPLIED]: JSON.stringify(make('apps/v1', 'Deployment', 'shop/web', { spec: { replicas: 5 } })),
};
const OBJECTS = [
  node('n29x8'),
  ...app('shop/web', {
    replicas: 7,
    spec: { nodeName: 'n29x8' },
    container: { envFrom: [{ secretRef: { name: 'api-key' } }] },
    metadata: { annotations: DECLARED },
  }).map((object) => (object.metadata.name === 'web-3' ? { ...object, status: CRASHING } : object)),
  service('shop/web'),
  make('v1', 'Secret', 'shop/api-key'),
  make('apps/v1', 'StatefulSet', 'shop/postgres'),
  make('v1', 'Pod', 'shop/proxy-a', {}, ownedBy(make('apps/v1', 'DaemonSet', 'shop/proxy'))),
  make('networking.k8s.io/v1', 'NetworkPolicy', 'shop/db', {
    spec: { ingress: [{ from: [{ podSelector: { matchLabels: { app: 'web' } } }] }, { ports: [{ port: 9187 }] }] },
  }),
  ...TEAMS.toSorted().map((name) => make('v1', 'Namespace', name)),
  // Ten separate groups, too many for one column.
  ...[...ROUTED, 'z'].flatMap((name) =>
    app(`mesh/${name}`)
      .slice(0, 1)
      .concat(service(`mesh/${name}`)),
  ),
  ...ROUTED.map((name) =>
    make('networking.istio.io/v1', 'VirtualService', `mesh/${name}`, {
      spec: { http: [{ route: [{ destination: { host: name } }] }] },
    }),
  ),
  make('networking.k8s.io/v1', 'Ingress', 'mesh/z', { spec: { defaultBackend: { service: { name: 'z' } } } }),
];
const PAIR = `---\nversion: 1\ntitle: Pair\nnamespace: shop\n---\n## Both
\`\`\`yaml driftmap\nshow: [Deployment/web, StatefulSet/postgres]\n\`\`\`\n`;

async function downloaded(page: Page, button: Locator): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
  return readFileSync(await download.path(), 'utf8');
}

async function exported(page: Page, format: string): Promise<string> {
  await page.getByRole('button', { name: 'Export this view' }).click();
  return downloaded(page, page.getByRole('menuitem', { name: format }));
}

async function expectUncut(text: Locator): Promise<void> {
  await expect(text).toBeVisible();
  const fits = (each: Element): boolean =>
    each.scrollWidth <= each.clientWidth && each.scrollHeight <= each.clientHeight;
  expect(await text.evaluate(fits)).toBe(true);
}

test('maps, exports, search and walkthroughs tell what is in the files', async ({ page, serve }, info) => {
  const tours = info.outputPath('tours');
  mkdirSync(tours, { recursive: true });
  writeFileSync(join(tours, 'pair.md'), PAIR);
  writeFileSync(info.outputPath('cluster.json'), JSON.stringify(OBJECTS));
  const { url } = await serve(['--from', info.outputPath('cluster.json'), '--tours', tours]);
  await page.emulateMedia({ reducedMotion: 'reduce' });

  await test.step('names sort by their numbers, and a namespace exports its bar', async () => {
    await page.goto(`${url}/map`);
    await expect(page.locator('.react-flow').getByRole('link', { name: /^team-/ })).toHaveText(TEAMS);
    expect(await exported(page, 'SVG')).toMatch(/<rect[^>]* height="6"/);
  });

  await test.step('separate groups all open in view, with the entry point first', async () => {
    await page.goto(`${url}/map?namespace=mesh`);
    const cards = page.locator('.react-flow__node');
    await expect(cards).toHaveCount(20);
    for (const each of await cards.all()) await expect(each).toBeInViewport({ ratio: 0.99 });
    const boxes = await cards.evaluateAll((all) => all.map((each) => each.getBoundingClientRect()));
    expect(await card(page, 'networking.k8s.io/Ingress/mesh/z').boundingBox()).toMatchObject({
      x: expect.closeTo(Math.min(...boxes.map(({ x }) => x)), 0),
      y: expect.closeTo(Math.min(...boxes.map(({ y }) => y)), 0),
    });
  });

  await test.step('search takes a selector, a DNS name, and a Node with a kind', async () => {
    await page.keyboard.press('/');
    for (const [text, match] of [
      ['app=web,tier!=db', /label app=web/],
      ['web.shop.svc.cluster.local', /Service · shop · DNS name/],
      ['n29x8 pod', /Pod · shop · Node n29x8/],
    ] as const) {
      await page.getByRole('dialog').getByRole('combobox').fill(text);
      await expect(page.getByRole('option').first()).toContainText(match);
    }
  });

  await test.step('exports keep the count, the pod, its reason, the drift and the path to the cause', async () => {
    await page.goto(`${url}/map?focus=${WEB}`);
    await expect(card(page, WEB)).toContainText('drift');
    const [svg, mermaid] = [await exported(page, 'SVG'), await exported(page, 'Mermaid')];
    for (const text of ['7 pods', '1 degraded', 'CrashLoopBackOff', 'drift', 'leads to the cause']) {
      expect(svg).toContain(`>${text}`);
      expect(mermaid).toContain(text);
    }
    expect(mermaid).toContain('web-3 · CrashLoopBackOff');
  });

  await test.step('a step built with a Secret selected lights it, and a heading leaves its Markdown alone', async () => {
    await page.goto(`${url}/map?namespace=shop&selected=${SECRET}`);
    await page.getByRole('button', { name: /^Add this view as a step.*…$/ }).click();
    const draft = page.getByRole('dialog', { name: 'Your walkthrough' });
    await draft.getByRole('button', { name: 'Add this view as a step' }).click();
    await draft.getByLabel('Text of step 1').fill('Use **care**.\n\n## Why\n\nIt is shared.');
    writeFileSync(join(tours, 'key.md'), await downloaded(page, draft.getByRole('button', { name: 'Download' })));
    await page.goto(`${url}/learn`);
    await page.locator('[data-tour="team:key"]').click();
    await expect(panel(page).locator('strong')).toHaveText(['care', 'Why']);
    await expect(card(page, SECRET)).toHaveAttribute('data-light', 'lit');
  });

  await test.step('steps light all that they show, name unseen owners, and keep rules apart', async () => {
    await page.goto(`${url}/learn?tour=team:pair`);
    for (const id of [WEB, 'apps/StatefulSet/shop/postgres']) {
      await expect(card(page, id)).toHaveAttribute('data-light', 'lit');
    }
    await page.goto(`${url}/learn?tour=workloads&step=daemon-set`);
    await expect(panel(page)).toContainText('DaemonSets cannot be read from here, but other objects name 1: proxy');
    await page.goto(`${url}/learn?tour=networking&step=network-policy`);
    await expect(
      panel(page)
        .getByRole('listitem')
        .filter({ hasText: /^from / }),
    ).toHaveText(['from pods with app=web in this namespace, on any port', 'from anywhere, on 9187/TCP']);
  });
});

test('the past of the demo is told truly, also on a phone', async ({ page, demo }) => {
  const { window } = await demo.json<Timeline>('/api/v1/timeline');
  // Just before the story opens, web is rolling out and two writers are fighting.
  const at = `at=${formatTime(window.from + 151_000) ?? ''}`;
  const main = page.locator('main');

  await test.step("a fight's footer is a sentence, and a surge is no fraction", async () => {
    const flags = 'core/ConfigMap/shop/feature-flags';
    await page.goto(`${demo.url}/map?focus=${flags}&${at}`);
    await expect(card(page, flags)).toContainText(/data.checkout has flipped \d+ times/);
    await page.getByRole('link', { name: 'Overview' }).click();
    await expect(main).toContainText('3 wanted, 4 ready');
    await expect(main).not.toContainText('4/3');
  });

  await test.step('a moment before a baseline, and a range before history, say so', async () => {
    await page.request.post(`${demo.url}/api/v1/baselines`, { data: { name: 'later' }, failOnStatusCode: true });
    await page.goto(`${demo.url}/drift?baseline=later&${at}`);
    await expect(main).toContainText(/baseline later, saved [\dms ]+ after this moment/);
    await page.getByRole('button', { name: 'Delete this baseline' }).click();
    await page.getByRole('button', { name: 'Delete', exact: true }).click();
    await expect(page).not.toHaveURL(/baseline/);
    await page.goto(`${demo.url}/timeline?from=2020-01-01T00:00:00Z&to=2020-01-02T00:00:00Z`);
    await expect(main).toContainText('History begins on');
    await page.getByRole('link', { name: 'Compare' }).click();
    await expect(main).toContainText('These sides cannot be compared');
  });

  await test.step('a phone keeps whole names, the undo command and failing members, and offers lenses by name', async () => {
    await page.setViewportSize({ width: 390, height: 844 });
    await page.goto(`${demo.url}/compare?left=namespace%3Dshop&right=namespace%3Dstaging`);
    const workload = page.locator('[data-workload]').first();
    await expectUncut(workload.getByRole('link').locator('> span').last());
    expect((await workload.getByRole('rowheader').boundingBox())?.width).toBeGreaterThan(250);
    await page.getByRole('link', { name: 'Releases' }).click();
    await expect(page.locator('[data-release]').first().getByText('2 of 2 members degraded')).toBeVisible();
    await expectUncut(
      page
        .getByRole('link', { name: /ingress-nginx-controller/ })
        .locator('> span')
        .last(),
    );
    await page.goto(`${demo.url}/hierarchy?kind=core/Pod&namespace=ingress-nginx`);
    await expectUncut(page.getByText(/^ingress-nginx-controller-/).first());
    await page.getByRole('button', { name: /^Namespace:/ }).click();
    await page.getByRole('option', { name: 'All namespaces' }).click();
    await page.getByRole('link', { name: 'Overview' }).click();
    await expectUncut(page.getByTitle('kube-node-lease'));
    await page.getByRole('link', { name: /^reviews has 0 of 3 ready/ }).click();
    await expectUncut(inspector(page).locator('[data-undo]').first());
    await page.getByRole('button', { name: 'Lens: Relationships' }).click();
    await page.getByRole('option', { name: 'Networking' }).click();
    await expect(page).toHaveURL(/lens=networking/);
    await page.getByRole('button', { name: /list/i }).click();
    expect((await page.getByRole('rowheader').first().boundingBox())?.width).toBeGreaterThan(250);
  });
});
