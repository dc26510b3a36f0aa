import { readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { RULES } from '@/lib/analysis';
import { RULES_PATH, rulesPage } from './rules-page';

it('is up to date', async () => {
  const written = (await readFile(RULES_PATH, 'utf8')).replaceAll('\r\n', '\n');
  expect(written, 'docs/rules.md is out of date: run `npm run docs`').toBe(await rulesPage(RULES));
});
