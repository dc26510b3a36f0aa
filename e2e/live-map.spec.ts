import type { Page } from '@playwright/test';
import type { Lab } from '@/lab/lab';
import { card, connection, expect, inspector, test } from './fixtures';
import { deployApi } from './support/application';

/** Opens the map of a new Deployment, and notes from then on each state that its card takes and any reload. */
async function watchApi(page: Page, lab: Lab, namespace: string, replicas?: number) {
  const id = `apps/Deployment/${namespace}/api`;
  await deployApi(lab, namespace, replicas);
  await page.goto(`/map?focus=${id}`);
  await expect(card(page, id)).toHaveAttribute('data-state', 'converged');
  await expect(connection(page)).toHaveAttribute('data-connection', 'live');
  // A reload would destroy this handle, and reading it would then fail the test.
  const seen = await card(page, id).evaluateHandle((element: HTMLElement) => {
    const states: (string | undefined)[] = [];
    new MutationObserver(() => states.push(element.dataset.state)).observe(element, {
      attributeFilter: ['data-state'],
    });
    return states;
  });
  return {
    id,
    deployment: card(page, id),
    states: () => seen.jsonValue(),
    pods: (state: string) => page.locator(`[data-object-id^="core/Pod/${namespace}/"][data-state=${state}]`),
    kubectl: (...args: string[]) => lab.kubectl(['-n', namespace, ...args]),
  };
}

function positions(page: Page) {
  return page.locator('.react-flow__node').evaluateAll((nodes) =>
    nodes.map((node) => {
      const { x, y, width } = node.getBoundingClientRect();
      return { key: node.getAttribute('data-id'), x, y, width };
    }),
  );
}

test('scaling adds pods, and the Deployment goes from progressing to converged', async ({ page, lab }) => {
  const { deployment, states, pods, kubectl } = await watchApi(page, lab, 'scaling');
  await expect(pods('converged')).toHaveCount(2);
  const before = await deployment.boundingBox();
  await kubectl('scale', 'deployment/api', '--replicas=5');
  await expect(pods('converged')).toHaveCount(5);
  await expect(deployment).toContainText('5/5 ready');
  await expect.poll(states).toEqual(['progressing', 'converged']);
  expect(await deployment.boundingBox()).toEqual(before);
});

test('a rollout brings a new ReplicaSet, and the old one folds away', async ({ page, lab }) => {
  const { deployment, states, pods, kubectl } = await watchApi(page, lab, 'rollout');
  const replicaSets = page.locator('[data-object-id^="apps/ReplicaSet/"]');
  const old = await replicaSets.getAttribute('data-object-id');
  const viewport = page.locator('.react-flow__viewport');
  const before = await viewport.getAttribute('style');
  await kubectl('set', 'image', 'deployment/api', 'api=example.com/api:2');
  await expect(deployment).toContainText('1 old revision');
  await expect(card(page, old!)).toHaveCount(0);
  await expect(replicaSets).toHaveAttribute('data-state', 'converged');
  await expect(pods('converged')).toHaveCount(2);
  await expect.poll(states).toEqual(['progressing', 'converged']);
  await expect(viewport).toHaveAttribute('style', before!);
});

test('a bad image shows on the pod, the Deployment and the overview, and clears on undo', async ({ page, lab }) => {
  // So low that the second ReplicaSet has no room unless the map follows it.
  await page.setViewportSize({ width: 1440, height: 480 });
  const { deployment, states, pods, kubectl } = await watchApi(page, lab, 'bad-image');
  const viewport = page.locator('.react-flow__viewport');
  const opening = await viewport.getAttribute('style');
  await kubectl('set', 'image', 'deployment/api', 'api=example.com/api:does-not-exist');
  await expect(pods('degraded')).toContainText(/ErrImagePull|ImagePullBackOff/);
  await expect.poll(states).toContain('degraded');
  await expect(pods('converged')).toHaveCount(2);
  await expect(viewport).not.toHaveAttribute('style', opening!);
  await expect(page.getByRole('button', { name: 'out of view' })).toHaveCount(0);
  await page.setViewportSize({ width: 1440, height: 900 });

  await pods('degraded').click();
  await expect(inspector(page)).toContainText('example.com/api:does-not-exist');
  await inspector(page).getByRole('tab', { name: 'Events' }).click();
  await expect(inspector(page)).toContainText('Failed to pull image');

  await page.getByRole('link', { name: 'Overview' }).click();
  await expect(page.locator('[data-incident]')).toHaveText([/cannot pull image/, /by kubectl-set/]);
  await page.goBack();
  // Once the user has moved the map, it stays.
  await deployment.hover();
  const unmoved = await viewport.getAttribute('style');
  await page.mouse.wheel(0, 200);
  await expect(viewport).not.toHaveAttribute('style', unmoved!);
  const moved = await viewport.getAttribute('style');
  await kubectl('rollout', 'undo', 'deployment/api');
  await expect(deployment).toHaveAttribute('data-state', 'converged');
  await expect(pods('degraded')).toHaveCount(0);
  await expect(page.locator('.react-flow [data-object-id^="apps/ReplicaSet/"]')).toHaveCount(1);
  await expect(viewport).toHaveAttribute('style', moved!);
});

test('a deleted pod goes, its inspector says so, and its replacement comes', async ({ page, lab }) => {
  const { states, pods, kubectl } = await watchApi(page, lab, 'deleting');
  await expect(pods('converged')).toHaveCount(2);
  const doomed = (await pods('converged').first().getAttribute('data-object-id'))!;
  await card(page, doomed).click();
  await expect(inspector(page)).toContainText('Converged', { ignoreCase: true });
  await kubectl('delete', 'pod', doomed.split('/').at(-1)!);
  await expect(card(page, doomed)).toHaveCount(0);
  await expect(inspector(page)).toContainText('It is not here');
  await expect(inspector(page).getByText('deleted', { exact: true })).toBeVisible();
  await expect(pods('converged')).toHaveCount(2);
  await expect.poll(states).toEqual(['progressing', 'converged']);
});

test('no card moves when states change', async ({ page, lab }) => {
  const { deployment, pods, kubectl } = await watchApi(page, lab, 'steady', 3);
  await expect(pods('converged')).toHaveCount(3);
  const before = await positions(page);
  expect(before.length).toBeGreaterThan(4);
  await kubectl('annotate', 'pods', '--all', 'lab.driftmap/fault=crash');
  await expect(pods('degraded')).toHaveCount(3);
  await expect(deployment).toHaveAttribute('data-state', 'degraded');
  expect(await positions(page)).toEqual(before);
  await kubectl('delete', 'namespace', 'steady', '--wait=false');
});

test('the three levels lead into each other, and Back leads out', async ({ page }) => {
  await page.goto('/map');
  await card(page, 'core/Namespace/_/shop').click();
  const web = card(page, 'apps/Deployment/shop/web');
  await expect(web.locator('[data-object-id^="core/Pod/"]')).toHaveCount(3);
  await expect(card(page, 'core/Service/shop/web')).toHaveCount(0);
  await web.dblclick();
  await expect(card(page, 'core/ConfigMap/shop/web-config')).toBeVisible();

  const chain = ['networking.k8s.io/Ingress/shop/shop', 'core/Service/shop/web', 'core/ConfigMap/shop/web-config'];
  const lefts = await Promise.all(chain.map(async (id) => (await card(page, id).boundingBox())!.x));
  expect(lefts).toEqual(lefts.toSorted((a, b) => a - b));

  await page.getByRole('link', { name: 'ownership' }).click();
  await expect(card(page, 'core/Service/shop/web')).toHaveCount(0);
  await expect(page.locator('[data-edge-type=owns]')).toHaveCount(2);
  await page.goBack();
  await expect(card(page, 'core/Service/shop/web')).toBeVisible();
});

test('an edge names its field under the pointer', async ({ page }) => {
  await page.goto('/map?focus=apps/Deployment/shop/web');
  const middle = await page
    .locator('[data-edge-type=routes] path')
    .first()
    .evaluate((path: SVGPathElement) => {
      const { x, y } = path.getPointAtLength(path.getTotalLength() / 2).matrixTransform(path.getScreenCTM()!);
      return { x, y };
    });
  await page.mouse.move(middle.x, middle.y);
  await expect(page.getByRole('tooltip')).toContainText('backend.service.name');
});
