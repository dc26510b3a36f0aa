import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '@/server/sources/files/testing/folder';
import { SourceError } from '@/server/sources/source-error';
import { openCluster } from '../cluster-source';
import { type Entries, kubeconfigOf } from '../testing/servers';
import { contextNames, loadTarget } from './kubeconfig';
import { proxyFromEnvironment } from './proxy';

// Nothing in this file connects.
const server = 'https://cluster.invalid';
const PLAIN = kubeconfigOf({ cluster: { server }, user: { token: 'hunter2' } });
const withUser = (user: Entries['user']) => kubeconfigOf({ cluster: { server }, user });

async function load(content: string | Buffer, context?: string) {
  const folder = await folderWith({ config: content });
  return loadTarget({ kubeconfig: join(folder, 'config'), context, env: {} });
}

async function problemOf(loading: Promise<unknown>) {
  const error = await loading.catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(SourceError);
  return (error as SourceError).problem;
}

describe('finding the kubeconfig', () => {
  const named = (name: string, host = name) =>
    kubeconfigOf({ cluster: { server: `https://${host}.invalid` }, user: { token: host } }, name);
  const listOf = (folder: string, ...files: string[]) => files.map((file) => join(folder, file)).join(delimiter);

  it('prefers --kubeconfig to KUBECONFIG, and that to the home folder', async () => {
    const HOME = await folderWith({ '.kube/config': named('home'), env: named('env'), flag: named('flag') });
    const env = { HOME, KUBECONFIG: join(HOME, 'env') };
    expect((await loadTarget({ env: { HOME } }))?.context).toBe('home');
    expect(await contextNames({ env })).toEqual(['env']);
    expect(await contextNames({ env, kubeconfig: join(HOME, 'flag') })).toEqual(['flag']);
  });

  it('skips missing and empty files, and lets the first definition of a name win', async () => {
    const folder = await folderWith({
      empty: '',
      a: named('one', 'first'),
      b: named('one', 'second'),
      c: named('two'),
    });
    const env = { KUBECONFIG: `${delimiter}${listOf(folder, 'missing', 'empty', 'a', 'b', 'c')}` };
    expect(await loadTarget({ env })).toMatchObject({ server: 'https://first.invalid', user: { token: 'first' } });
    expect((await loadTarget({ env, context: 'two' }))?.server).toBe('https://two.invalid');
    expect(await contextNames({ env })).toEqual(['one', 'two']);
  });

  it('joins a context to entries of other files, each with paths relative to its own', async () => {
    const folder = await folderWith({
      top: '{current-context: mixed, contexts: [{name: mixed, context: {cluster: test, user: test, namespace: shop}}]}',
      'deep/config': withUser({ tokenFile: 'token' }),
      'deep/token': 'abc',
    });
    expect(await loadTarget({ env: { KUBECONFIG: listOf(folder, 'top', 'deep/config') } })).toMatchObject({
      context: 'mixed',
      namespace: 'shop',
      user: { tokenFile: join(folder, 'deep', 'token') },
    });
  });

  it('finds nothing where there is none, rather than localhost:8080', async () => {
    expect(await openCluster({ namespaces: [], env: { HOME: await folderWith({}) } })).toBeUndefined();
  });

  it("uses a pod's service account when there is no kubeconfig", async () => {
    const folder = await folderWith({ token: 'abc', 'ca.crt': '', namespace: 'tools\n' });
    const env = { HOME: folder, KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443' };
    expect(await loadTarget({ env, serviceAccountFolder: folder })).toMatchObject({
      isInCluster: true,
      server: 'https://[::1]:6443',
      namespace: 'tools',
      user: { tokenFile: join(folder, 'token') },
    });
  });

  it('is an error when one was named and is not there', async () => {
    const HOME = await folderWith({});
    const gone = join(HOME, 'gone');
    const messageFor = async (options: object) => (await problemOf(loadTarget({ env: { HOME }, ...options }))).message;
    expect(await messageFor({ kubeconfig: gone })).toBe(`The kubeconfig ${gone} does not exist.`);
    expect(await messageFor({ kubeconfig: HOME })).toContain('is a folder');
    expect(await messageFor({ env: { KUBECONFIG: gone } })).toContain('KUBECONFIG names no file that exists');
    expect(await messageFor({ context: 'prod' })).toContain('no kubeconfig in which to find the context "prod"');
  });
});

describe('reading a kubeconfig', () => {
  it.each([
    ['a BOM and CRLF', `\uFEFF${PLAIN.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${PLAIN}`, 'utf16le')],
    ['CR alone', PLAIN.replaceAll('\n', '\r')],
    ['document markers', `---\n${PLAIN}---\n`],
    ['a second document, which kubectl ignores', `${PLAIN}---\ncurrent-context: other\n`],
    ['nulls and unknown fields', `${PLAIN}preferences: {}\nextensions: null\n`],
  ])('gives the same with %s', async (_, content) => {
    expect(await load(content)).toEqual(await load(PLAIN));
  });

  it.each(['012345678901', '12345678901234567890', '1e3', '42'])(
    'keeps the unquoted token %s as written',
    async (token) => {
      expect((await load(PLAIN.replace('hunter2', token)))?.user.token).toBe(token);
    },
  );

  it('takes yes for true, as kubectl does', async () => {
    const target = await load(PLAIN.replace('server:', 'insecure-skip-tls-verify: yes\n      server:'));
    expect(target?.cluster['insecure-skip-tls-verify']).toBe(true);
  });

  it.each([
    ['bad YAML', PLAIN.replace('hunter2', '"hunter2" x'), /line 11: it is not valid YAML/],
    ['a value of the wrong type', withUser({ 'as-groups': 'hunter2' }), /line 11: users.0.user.as-groups should be/],
    ['a code fence', `\`\`\`yaml\n${PLAIN}`, /line 1: .*Markdown code fence/],
    ['a no-break space', PLAIN.replace(': ', ':\u00a0'), /line 1: .*no-break space/],
    ['plain text', 'hunter2', /it is not a kubeconfig/],
    ['nothing', '', /No current context.*no contexts at all/],
    ['no current context', PLAIN.replace('current-context: test', ''), /No current context.*contexts are: test/],
    ['an unknown context', PLAIN.replace('current-context: test', 'current-context: old'), /no context "old"/],
    ['an undefined cluster', PLAIN.replace('cluster: test', 'cluster: old'), /names the cluster "old"/],
    ['an undefined user', PLAIN.replace('user: test', 'user: old'), /names the user "old"/],
    ['no server', kubeconfigOf({ cluster: {} }), /no valid server URL/],
    ['a bad proxy', kubeconfigOf({ cluster: { server, 'proxy-url': 'ftp://a:hunter2@b' } }), /"proxy-url"/],
    ['a missing token file', withUser({ tokenFile: 'hunter2' }), /"tokenFile" file that does not exist/],
    ['a certificate with no key', withUser({ 'client-certificate-data': 'abc' }), /without its key/],
    ['groups with no user', withUser({ 'as-groups': ['ops'] }), /Add "as"/],
    ['a removed auth provider', withUser({ 'auth-provider': { name: 'gcp' } }), /"gcp".*exec plugin/],
  ])('with %s names the cause and a fix, and no credential', async (_, content, expected) => {
    const { message, fix } = await problemOf(load(content));
    expect(fix).toBeTruthy();
    expect(`${message} ${fix!}`).toMatch(expected);
    expect(`${message} ${fix!}`).not.toContain('hunter2');
  });

  it('drops credentials that would cross a network in the clear', async () => {
    const target = await load(PLAIN.replace('https:', 'http:'));
    expect(target?.server).toBe('http://cluster.invalid');
    expect(target?.user.token).toBeUndefined();
  });
});

it('refuses a list of namespaces in one -n', async () => {
  const problem = await problemOf(openCluster({ namespaces: ['a,b'], env: { HOME: await folderWith({}) } }));
  expect(problem.fix).toContain('repeat -n');
});

it.each([
  ['https://api.corp.invalid', '', true],
  ['http://api.corp.invalid', '', false],
  ['https://127.0.0.1:6443', '', false],
  ['https://api.corp.invalid', '*', false],
  ['https://api.corp.invalid', 'other, CORP.invalid', false],
  ['https://api.corp.invalid', '.corp.invalid', false],
  ['https://megacorp.invalid', 'corp.invalid', true],
  ['https://api.corp.invalid:6443', 'corp.invalid:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.128/25', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
])('%s with NO_PROXY=%s goes through HTTPS_PROXY: %s', (url, exempt, isProxied) => {
  const proxy = proxyFromEnvironment(new URL(url), { https_proxy: 'proxy.invalid', NO_PROXY: exempt });
  expect(proxy).toBe(isProxied ? 'proxy.invalid' : undefined);
});
