import type { Page } from '@playwright/test';
import type { Node } from '@/lib/k8s/wire';
import { CLIENT, startProvider } from '@/server/http/auth/testing/provider';
import { card, connection, expect, test } from './fixtures';

const WEB = 'apps/Deployment/shop/web';
const PAGE = `/map?focus=${WEB}`;

const heading = (page: Page) => page.getByRole('heading', { level: 1 });

async function signOut(page: Page) {
  await page.getByRole('button', { name: /^Signed in/ }).click();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await expect(heading(page)).toHaveText('You are signed out');
}

test('signs in at an OpenID provider, comes back to the page, and signs out of every tab', async ({
  page,
  context,
  lab,
  serve,
}) => {
  const provider = await startProvider();
  await lab.kubectl(['create', 'rolebinding', 'on-call', '-n', 'shop', '--clusterrole=view', '--group=oidc:on-call']);
  try {
    const dashboard = await serve([
      ...['--kubeconfig', lab.kubeconfig, '-n', 'shop', '--no-history', '--auth', 'oidc'],
      ...['--oidc-issuer', provider.issuer, '--oidc-client-id', CLIENT.id, '--oidc-client-secret', CLIENT.secret],
      ...['--oidc-user-claim', 'email', '--oidc-groups-claim', 'groups', '--oidc-groups-prefix', 'oidc:'],
    ]);
    await page.goto(dashboard.url + PAGE);
    await page.getByRole('link', { name: 'Sign in' }).click();
    await page.getByLabel('Login').fill('alice');
    await page.keyboard.press('Enter');
    await expect(card(page, WEB)).toBeVisible();
    expect(page.url()).toBe(dashboard.url + PAGE);
    expect(await page.evaluate(() => document.cookie)).toBe('');
    // The server reads Nodes as well, but her group's role does not.
    const { nodes } = (await (await page.request.get(`${dashboard.url}/api/v1/graph`)).json()) as { nodes: Node[] };
    const presences = nodes.filter(({ kind }) => kind === 'Node').map(({ presence }) => presence);
    expect(new Set(presences)).toEqual(new Set(['unseen']));

    await page.getByRole('button', { name: 'Signed in as alice@example.com' }).click();
    await expect(page.getByRole('list', { name: 'Groups' })).toHaveText('oidc:on-call');

    const other = await context.newPage();
    await other.goto(dashboard.url);
    await signOut(other);
    await expect(heading(page)).toHaveText('Sign in to Driftmap');
    expect(new URL(page.url()).searchParams.get('return')).toBe(PAGE);
    expect(dashboard.output()).not.toContain(CLIENT.secret);
  } finally {
    provider.stop();
    await lab.kubectl(['delete', 'rolebinding', 'on-call', '-n', 'shop']);
  }
});

test('exchanges the printed token for a cookie, and ends a log with the sign-in', async ({ page, lab, serve }) => {
  // With an HTTPS public URL the cookie is Secure, and must still work on a forwarded port.
  const flags = ['--auth', 'token', '--public-url', 'https://driftmap.invalid'];
  const dashboard = await serve([
    '--kubeconfig',
    lab.kubeconfigFor('driftmap'),
    '-n',
    'shop',
    '--no-history',
    ...flags,
  ]);
  const token = /not shown again: (\S+)/.exec(dashboard.output())![1]!;
  const submit = async (text: string) => {
    await page.getByLabel('Access token').fill(text);
    await page.keyboard.press('Enter');
  };
  await page.goto(dashboard.url + PAGE);
  await submit('a guess');
  await expect(page.getByRole('alert')).toContainText('not the token');
  await submit(token);
  await expect(card(page, WEB)).toBeVisible();
  await expect(connection(page)).toHaveAttribute('data-connection', /live|partial/);

  const [session] = await page.context().cookies();
  expect(session).toMatchObject({ httpOnly: true, secure: true, sameSite: 'Lax' });
  const pods = await lab.kubectl(['get', 'pods', '-n', 'shop', '-o', 'name']);
  const log = await fetch(`${dashboard.url}/api/v1/logs?id=core/Pod/shop/${/web-\S+/.exec(pods)![0]}`, {
    headers: { cookie: `${session!.name}=${session!.value}` },
  });
  expect(log.status).toBe(200);
  const ended = log.text().catch(() => 'cut');
  await signOut(page);
  expect(await ended).toBe('cut');
  expect(dashboard.output().split(token)).toHaveLength(2);
  expect(dashboard.output()).not.toContain('error');
});

test('keeps a draft walkthrough from the next user of the browser', async ({ page, lab, serve }) => {
  await lab.kubectl(['create', 'rolebinding', 'authors', '-n', 'shop', '--clusterrole=view', '--group=authors']);
  const proxy = ['--auth', 'proxy', '--trusted-proxy', '127.0.0.1/32'];
  const { url } = await serve(['--kubeconfig', lab.kubeconfigFor('driftmap'), '-n', 'shop', '--no-history', ...proxy]);
  const draft = page.getByRole('dialog', { name: 'Your walkthrough' });
  const openDraftAs = async (user: string) => {
    await page.setExtraHTTPHeaders({ 'X-Forwarded-User': user, 'X-Forwarded-Groups': 'authors' });
    await page.goto(url + PAGE);
    await page.getByRole('button', { name: /^Add this view as a step.*…$/ }).click();
    await draft.getByRole('button', { name: 'Add this view as a step' }).click();
  };
  await openDraftAs('ann');
  await draft.getByLabel('Walkthrough title').fill('For my team');
  await openDraftAs('bob');
  await expect(draft.getByLabel(/^Title of step/)).toHaveCount(1);
  await expect(draft.getByLabel('Walkthrough title')).not.toHaveValue('For my team');
  await openDraftAs('ann');
  await expect(draft.getByLabel('Walkthrough title')).toHaveValue('For my team');
  await lab.kubectl(['delete', 'rolebinding', 'authors', '-n', 'shop']);
});
