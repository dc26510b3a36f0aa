import { expect, type Locator, type Page } from '@playwright/test';
import type { Walkthrough } from '@/lib/learn/model';
import { CATEGORY_WALKTHROUGHS, STORIES } from '@/lib/learn/registry';
import { axe } from './axe';

export const BUILT_IN = [...STORIES, ...CATEGORY_WALKTHROUGHS];

export function panel(page: Page): Locator {
  return page.getByRole('region', { name: 'Walkthrough' });
}

export function shelfCard(page: Page, id: string): Locator {
  return page.locator(`[data-tour="${id}"]`);
}

export function demoOffer(page: Page): Locator {
  return page.getByRole('link', { name: 'See this step on the demo' });
}

/** Waits on frames, where `expect` would back off: there are many steps. */
export async function atStep(page: Page, key: string): Promise<void> {
  await page.waitForFunction((step) => document.querySelector(`[data-step="${step}"]`), key);
}

/** Some lit card is wholly inside the map's pane, at a size that can be read. */
export async function showsLitCard(page: Page): Promise<void> {
  await page.waitForFunction(() => {
    const pane = document.querySelector('.react-flow')?.getBoundingClientRect();
    return [...document.querySelectorAll<HTMLElement>('[data-light=lit]')].some((card) => {
      const { left, right, top, bottom, width } = card.getBoundingClientRect();
      const isInside = pane && left >= pane.left && right <= pane.right && top >= pane.top && bottom <= pane.bottom;
      return isInside && width / card.offsetWidth > 0.7;
    });
  });
}

/** Every lit card is inside the map's pane, or the map says that it is out of view. */
export async function showsOrNamesLitCards(page: Page): Promise<void> {
  await page.waitForFunction(() => {
    const pane = document.querySelector('.react-flow')?.getBoundingClientRect();
    const named = Number(document.querySelector<HTMLElement>('[data-lit-out-of-view]')?.dataset.litOutOfView ?? 0);
    const outside = [...document.querySelectorAll('[data-light=lit]')].filter((card) => {
      const { left, right, top, bottom } = card.getBoundingClientRect();
      return !pane || left < pane.left || right > pane.right || top < pane.top || bottom > pane.bottom;
    });
    return outside.length <= named;
  });
}

/** From its first step to the list of walkthroughs, by keyboard. */
export async function walkThrough(page: Page, { steps }: Walkthrough, check: () => Promise<void>): Promise<void> {
  for (const { key } of steps) {
    await atStep(page, key);
    await check();
    await page.keyboard.press('ArrowRight');
  }
  await page.getByRole('heading', { name: 'Learn your way around' }).waitFor();
}

export async function expectAccessible(page: Page): Promise<void> {
  // Text that is fading in has less contrast than it will have.
  await page.waitForFunction(() => document.getAnimations().every(({ playState }) => playState !== 'running'));
  const { violations } = await axe(page).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(' ')}`)).toEqual([]);
}
