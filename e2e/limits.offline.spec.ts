import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connection, expect, offlineTest as test } from './fixtures';

test('with every stream taken the page says why, and opens when one closes', async ({ page, serve }, info) => {
  const file = info.outputPath('one.yaml');
  writeFileSync(file, '{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}');
  const dashboard = await serve(['--from', file]);
  // Without the key, the owner of each connection is looked up in the list of all sockets.
  const headers = { authorization: `Bearer ${readFileSync(join(dashboard.dataDir, 'access.key'), 'utf8')}` };
  const held: Response[] = [];
  while (held.length < 1000) {
    const opening = Array.from({ length: 50 }, () => fetch(`${dashboard.url}/api/v1/stream?view=frame`, { headers }));
    held.push(...(await Promise.all(opening)));
  }
  await page.goto(dashboard.url);
  await expect(page.getByRole('main')).toContainText('Too many live views are open');
  await expect(page.getByRole('main')).toContainText('1,000 at once');
  await expect(connection(page)).toHaveAttribute('data-connection', 'not live');

  for (const { body } of held) await body?.cancel();
  await expect(connection(page)).toHaveAttribute('data-connection', 'files');
  await expect(page.getByRole('main')).not.toContainText('Too many');
});
