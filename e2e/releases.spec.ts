import { chart } from '@/server/sources/desired/testing/tools';
import { card, expect, inspector, test } from './fixtures';

const TEMPLATES = `
apiVersion: v1
kind: Secret
metadata: { name: api }
stringData: { password: {{ .Values.password }} }
---
apiVersion: v1
kind: Service
metadata: { name: api }
spec: { selector: { app: api }, ports: [{ port: 80 }] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: api }
spec:
  selector: { matchLabels: { app: api } }
  template:
    metadata: { labels: { app: api } }
    spec: { containers: [{ name: api, image: "example.com/api:{{ .Values.tag }}", envFrom: [{ secretRef: { name: api } }] }] }
`;
const [RELEASE, API] = ['helm.sh/Release/released/store', 'apps/Deployment/released/api'];

test('a failed helm upgrade is one incident, one entry of the timeline, and a revision with its fields', async ({
  page,
  lab,
}) => {
  const folder = await chart(lab.folder, 'store', TEMPLATES);
  const deploy = (tag: string, ...flags: string[]) =>
    lab.helm([
      'upgrade',
      '--install',
      'store',
      folder,
      '-n',
      'released',
      '--create-namespace',
      '--set',
      `tag=${tag},password=secret-${tag}`,
      '--wait',
      ...flags,
    ]);
  try {
    await deploy('1');
    await deploy('2');
    await lab.kubectl(['create', 'deployment', 'by-hand', '-n', 'released', '--image', 'example.com/by-hand:1']);
    await expect(deploy('does-not-exist', '--timeout', '1s')).rejects.toThrow('UPGRADE FAILED');

    await page.goto('/?namespace=released');
    await expect(page.locator('[data-incident]')).toHaveText([
      /cannot finish its rollout.*Revision 3 failed in Helm release store/,
    ]);

    await page.getByRole('link', { name: 'Releases' }).click();
    const row = page.locator(`[data-release="${RELEASE}"]`);
    await expect(row).toContainText(/store-1.0.0.*3.*degraded.*3 members.*0 drifted.*Revision 3 failed/s);
    await expect(page.getByRole('region', { name: 'Workloads that no release deploys' }).getByRole('link')).toHaveText([
      'Deployment by-hand',
    ]);

    await row.click();
    await expect(card(page, API)).toBeVisible();
    await expect(page.locator('[data-revision]')).toHaveText([
      /^3failed.*api:2 → .*api:does-not-exist/s,
      /^2deployed/,
      /^1deployed/,
    ]);
    await page.locator('[data-revision="2"] > a').click();
    await expect(page.locator('[data-revision="2"] [data-field]')).toHaveText([
      /api:1 → .*api:2/,
      /password \(redacted\)/,
    ]);
    await expect(page.locator('body')).not.toContainText('secret-');

    await page.goto('/map?namespace=released');
    await page.getByRole('button', { name: 'Group', exact: true }).click();
    await page.getByRole('menuitemradio', { name: 'By release' }).click();
    const frame = (await page.locator(`[data-frame="${RELEASE}"]`).boundingBox())!;
    const isInside = async (id: string) => {
      const { x, y } = (await card(page, id).boundingBox())!;
      return x > frame.x && x < frame.x + frame.width && y > frame.y && y < frame.y + frame.height;
    };
    expect([await isInside(API), await isInside('apps/Deployment/released/by-hand')]).toEqual([true, false]);
    await card(page, API).getByRole('link', { name: 'api', exact: true }).click();
    await expect(inspector(page).locator('header').first()).toContainText('Deployed by Helm release store');

    await page.goto('/timeline?namespace=released&events=none');
    const revisions = page.locator('[data-entry=revision]');
    await expect(revisions).toHaveText([/revision 3, 2 changes/, /revision 2, 2 changes/, /revision 1, 3 changes/]);
    await expect(page.getByRole('list', { name: 'Changes' })).not.toContainText('sh.helm.release');
    await revisions.first().getByRole('button', { name: 'Changes of the revision' }).click();
    await expect(revisions.first()).toContainText('api:does-not-exist');
  } finally {
    await lab.kubectl(['delete', 'namespace', 'released', '--wait=false']);
  }
});
