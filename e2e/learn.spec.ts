import { card, expect, inspector, test } from './fixtures';
import { atStep, BUILT_IN, demoOffer, panel, shelfCard, showsLitCard, walkThrough } from './support/learn';

const NAMESPACE = 'lonely';
const SOLO = `apps/Deployment/${NAMESPACE}/solo`;
const MANIFEST = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: solo }
spec:
  replicas: 1
  selector: { matchLabels: { app: solo } }
  template:
    metadata: { labels: { app: solo } }
    spec: { containers: [{ name: solo, image: 'example.com/solo:1' }] }
`;

test('every walkthrough is completed on a cluster with one Deployment', async ({ page, lab, serve }) => {
  await lab.kubectl(['create', 'namespace', NAMESPACE]);
  await lab.kubectl(['apply', '-n', NAMESPACE, '-f', '-'], { input: MANIFEST });
  const [{ url }] = await Promise.all([
    serve(['--kubeconfig', lab.kubeconfigFor('driftmap'), '-n', NAMESPACE]),
    lab.kubectl(['rollout', 'status', '-n', NAMESPACE, 'deployment/solo']),
  ]);
  await page.goto(`${url}/learn`);

  let [offers, examples] = [0, 0];
  for (const walkthrough of BUILT_IN) {
    await test.step(walkthrough.title, async () => {
      await shelfCard(page, walkthrough.id).press('Enter');
      await walkThrough(page, walkthrough, async () => {
        if (await demoOffer(page).isVisible()) offers++;
        else await showsLitCard(page).then(() => examples++);
      });
    });
  }
  await expect(page.getByText(`${BUILT_IN.length} of ${BUILT_IN.length} finished`)).toBeVisible();
  expect(Math.min(offers, examples)).toBeGreaterThan(10);

  const goTo = (title: string) =>
    page.getByRole('navigation', { name: 'Steps' }).getByRole('link', { name: title }).click();
  await test.step('a step without an example opens on the demo at its moment, with a way back', async () => {
    await shelfCard(page, 'drift').press('Enter');
    await goTo('Who wrote it');
    // The step that was open before has an offer too.
    await atStep(page, 'writer');
    await demoOffer(page).click();
    await expect(panel(page)).toContainText('spec.replicas of cart was last written by kubectl');
    await expect(card(page, 'apps/Deployment/shop/cart')).toHaveAttribute('data-light', 'lit');
    await page.keyboard.press('ArrowRight');
    await atStep(page, 'restore');
    await expect(panel(page).getByRole('region', { name: 'Try it' })).toHaveCount(0);
    await page.getByRole('region', { name: 'Demo' }).getByRole('link', { name: 'Back to lab' }).click();
    await expect(panel(page)).toContainText('solo is as it was declared');
    await expect(page.getByRole('region', { name: 'Demo' })).toHaveCount(0);
  });

  const runCommand = async (expected: string): Promise<void> => {
    const task = panel(page).getByRole('region', { name: 'Try it' });
    await expect(task.locator('code')).toHaveText(expected);
    await expect(task).toContainText('Waiting for the cluster');
    await lab.kubectl(expected.split(' ').slice(1));
  };
  await test.step('a step moves on when the cluster shows the effect of its command', async () => {
    await goTo('A change by hand');
    await runCommand(`kubectl --context=lab -n ${NAMESPACE} scale deployment/solo --replicas=3`);
    await atStep(page, 'quiet');
    await page.goBack();
    await expect(panel(page)).toContainText('The cluster shows it already');
    await goTo('Put it back');
    await runCommand(`kubectl --context=lab -n ${NAMESPACE} scale deployment/solo --replicas=1`);
    await atStep(page, 'fight');
  });

  await test.step('a release is broken and mended by the commands of its steps', async () => {
    const setImage = `kubectl --context=lab -n ${NAMESPACE} set image deployment/solo solo=example.com/solo`;
    await page.getByRole('link', { name: 'All walkthroughs' }).click();
    await shelfCard(page, 'reconciliation').click();
    await goTo('Some gaps cannot be closed');
    await runCommand(`${setImage}:does-not-exist`);
    await atStep(page, 'cause');
    await runCommand(`${setImage}:1`);
    await shelfCard(page, 'reconciliation').click();
  });

  await test.step('a step survives its object vanishing', async () => {
    await panel(page).getByRole('link', { name: 'solo' }).click();
    await inspector(page).getByRole('link', { name: 'Explain this' }).click();
    await expect(page.getByRole('heading', { level: 1 })).toContainText('solo');
    await expect(card(page, SOLO)).toHaveAttribute('data-light', 'lit');
    await lab.kubectl(['delete', '-n', NAMESPACE, 'deployment/solo']);
    await expect(panel(page)).toContainText('Deployment solo does not exist now');
    await page.keyboard.press('ArrowRight');
    await expect(panel(page)).toContainText('Step 2 of');
  });
});
