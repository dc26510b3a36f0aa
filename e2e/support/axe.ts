import AxeBuilder from '@axe-core/playwright';
import type { Page } from '@playwright/test';

/** Legacy mode loads no second page to merge the results of frames, of which there are none. Only violations are read. */
export function axe(page: Page): AxeBuilder {
  return new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
}
