import { explainId } from '@/lib/learn/ids';
import { NO_TEAM_WALKTHROUGHS, walkthroughCalled } from '@/lib/learn/registry';
import { card, expect, inspector, offlineTest as test } from './fixtures';
import {
  atStep,
  BUILT_IN,
  demoOffer,
  expectAccessible,
  panel,
  shelfCard,
  showsLitCard,
  showsOrNamesLitCards,
  walkThrough,
} from './support/learn';

const CATALOG = 'apps/Deployment/shop/catalog';

test('every walkthrough is completed by keyboard on the demo, and progress is remembered', async ({ page, demo }) => {
  const { url } = demo;
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await page.goto(`${url}/learn`);

  await test.step('a story goes to its moments, Back works, and the inspector opens', async () => {
    await page.getByRole('link', { name: 'Start: Spec, status and reconciliation' }).press('Enter');
    await atStep(page, 'spec');
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('ArrowRight');
    await expect(panel(page)).toContainText('Its spec is at generation 2, but its status still tells of generation 1');
    await expect(page.locator('main [aria-live=polite]').first()).toContainText('Step 3 of 7: A change opens a gap.');
    await expect(card(page, CATALOG)).toHaveAttribute('data-light', 'lit');
    await expect(page.locator('[data-light=dim]').first()).toBeVisible();
    await expect(panel(page)).not.toContainText('kubectl');
    await expectAccessible(page);
    await page.goBack();
    await expect(panel(page)).toContainText('catalog is converged');
    await panel(page).getByRole('link', { name: 'catalog' }).press('Enter');
    await expect(inspector(page)).toContainText('Spec beside status');
    await showsLitCard(page);
  });

  await test.step('it resumes after a reload', async () => {
    await page.goto(`${url}/learn`);
    await expect(shelfCard(page, 'reconciliation')).toContainText('Resume at step 2');
    await expectAccessible(page);
    await page.getByRole('link', { name: 'Resume: Spec' }).press('Enter');
    await atStep(page, 'status');
    await page.keyboard.press('ArrowLeft');
    await atStep(page, 'spec');
    await page.getByRole('link', { name: 'All walkthroughs' }).press('Enter');
  });

  const hasExample = async (): Promise<void> => {
    await showsLitCard(page);
    await showsOrNamesLitCards(page);
    expect(await demoOffer(page).count()).toBe(0);
  };
  for (const walkthrough of BUILT_IN) {
    await test.step(walkthrough.title, async () => {
      await shelfCard(page, walkthrough.id).press('Enter');
      await walkThrough(page, walkthrough, hasExample);
    });
  }
  await expect(page.getByText(`${BUILT_IN.length} of ${BUILT_IN.length} finished`)).toBeVisible();

  await test.step('"Explain this" starts from the map', async () => {
    await page.getByRole('link', { name: 'Map', exact: true }).click();
    await card(page, 'core/Namespace/_/shop').getByRole('link').click();
    await page.getByRole('link', { name: 'Explain this' }).press('Enter');
    await walkThrough(page, walkthroughCalled(explainId('core/Namespace/_/shop'), NO_TEAM_WALKTHROUGHS)!, hasExample);
  });
});
