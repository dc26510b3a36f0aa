import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { parse, stringify } from 'yaml';
import { expect, test } from './fixtures';

const NAMESPACE = 'fleet';
const EKS = 'arn:aws:eks:ap-southeast-2:123456789012:cluster/payments';
const WEB = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: courier, namespace: ${NAMESPACE} }
spec:
  selector: { matchLabels: { app: courier } }
  template:
    metadata: { labels: { app: courier } }
    spec: { containers: [{ name: courier, image: 'nginx:1.27' }] }`;

type Told = { status: string; link: string; alerts: { sentence: string; suspect?: { summary: string } }[] };

test('a chosen context joins the fleet, and an incident is one alert across a restart', async ({
  page,
  lab,
  serve,
}, info) => {
  const told: Told[] = [];
  let status = 503;
  const receiver = createServer((request, response) => {
    void json(request).then((body) => {
      if (status === 200) told.push(body as Told);
      response.writeHead(status).end();
    });
  }).unref();
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const hook = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook-s3cr3t`;

  // The second context signs in through a plugin, which leaves a trace.
  const [kubeconfig, config, trace] = ['kubeconfig', 'driftmap.yaml', 'signed-in'].map((name) =>
    info.outputPath(name),
  ) as [string, string, string];
  const admin = parse(await readFile(lab.kubeconfig, 'utf8')) as { users: [{ user: { token: string } }] };
  const own = parse(await readFile(lab.kubeconfigFor('driftmap'), 'utf8')) as Record<'users' | 'contexts', object[]>;
  const apiVersion = 'client.authentication.k8s.io/v1';
  const credential = JSON.stringify({ apiVersion, kind: 'ExecCredential', status: admin.users[0].user });
  const script = `fs.writeFileSync(${JSON.stringify(trace)}, ''); console.log(${JSON.stringify(credential)})`;
  const exec = { apiVersion, interactiveMode: 'Never', command: process.execPath, args: ['-e', script] };
  own.users.push({ name: 'plugin', user: { exec } });
  own.contexts.push({ name: 'second', context: { cluster: 'lab', user: 'plugin' } });
  own.contexts.push({ name: EKS, context: { cluster: 'lab', user: 'plugin' } });
  await writeFile(kubeconfig, stringify(own));
  await writeFile(
    config,
    stringify({
      notify: [{ urlEnv: 'HOOK', after: '1s', match: { cluster: 'lab', namespace: NAMESPACE, severity: 'error' } }],
    }),
  );
  await lab.kubectl(['create', 'namespace', NAMESPACE]);
  await lab.apply(WEB);
  try {
    const dashboard = await serve(['--kubeconfig', kubeconfig, '--config', config, '-n', NAMESPACE], {
      env: { HOOK: hook },
    });
    await page.goto(dashboard.url);
    await page.getByRole('button', { name: 'Cluster: lab' }).click();
    await page.getByRole('button', { name: /^Fleet/ }).click();
    const [first, second] = [page.locator('[data-cluster=lab]'), page.locator('[data-cluster=second]')];
    await expect(first).toContainText(/v1\.\d+/);
    await expect(second).toContainText('Not watched');
    await expect(page.locator(`[data-cluster="${EKS}"]`).getByText('/payments', { exact: true })).toBeInViewport({
      ratio: 0.99,
    });
    expect(existsSync(trace)).toBe(false);

    await lab.kubectl(['-n', NAMESPACE, 'set', 'image', 'deploy/courier', 'courier=nginx:missing']);
    await page.getByRole('button', { name: 'Watch second' }).click();
    const cells = page.locator('[data-matrix-row$="/courier"] td');
    await expect(cells).toHaveText(['missing', 'missing']);
    expect(existsSync(trace)).toBe(true);
    await expect(first).toContainText('The json receiver at notify[0] answers HTTP 503.');
    status = 200;
    await cells.last().getByRole('link').click();
    await expect(page).toHaveURL(/compare\?cluster=second&left=context%3Dlab&namespace=fleet&q=courier/);

    await page.keyboard.press('/');
    await page.getByRole('checkbox', { name: 'All clusters' }).check();
    await page.keyboard.type('deploy/courier');
    await expect(page.getByRole('dialog').getByRole('option')).toHaveText([/courier.*lab$/, /courier.*second$/]);

    await expect.poll(() => told.length, { timeout: 30_000 }).toBe(1);
    expect(told[0]!.alerts[0]!.suspect?.summary).toContain('nginx:missing');
    await dashboard.kill();
    await dashboard.start();
    await page.goto(told[0]!.link);
    await expect(page.locator('.react-flow')).toContainText('courier');
    await lab.kubectl(['-n', NAMESPACE, 'delete', 'deploy/courier']);
    await expect.poll(() => told.map((each) => each.status), { timeout: 30_000 }).toEqual(['firing', 'resolved']);
    expect(dashboard.output()).not.toContain('s3cr3t');
  } finally {
    await lab.kubectl(['delete', 'namespace', NAMESPACE, '--wait=false']);
  }
});
