import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { describe, expect, it } from 'vitest';
import { zipOf } from './testing/archives';
import { readPaths, readStdin } from './testing/drain';
import { folderWith } from './testing/folder';

const item = (name: string, namespace?: string) => ({ metadata: { name, namespace, uid: name } });
const list = (kind: string, items: unknown[] | null, metadata = {}) =>
  JSON.stringify({ apiVersion: 'v1', kind: `${kind}List`, metadata, items });
const WIDGETS = JSON.stringify([{ apiVersion: 'a.io/v1', kind: 'Widget', ...item('w', 'shop') }]);

const BUNDLE = Object.fromEntries(
  Object.entries({
    '../version.yaml': 'apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\nspec: {}',
    '../host/broken.json': '{',
    'namespaces.json': JSON.stringify([item('shop')]),
    'nodes.json': list('Node', [item('n')]),
    'custom-resource-definitions.json': JSON.stringify({ metadata: {}, items: [item('widgets.a.io')] }),
    'custom-resources/widgets.a.io/shop.json': WIDGETS,
    'custom-resources/widgets.a.io/shop.yaml': '- ip: ***HIDDEN***',
    'pods/shop.json': list('Pod', [item('p', 'shop')]),
    'pods/empty.json': list('Pod', null),
    'pods/torn.json': '{"kind": "PodList", "items": [',
    'pods/paged.json': list('Pod', [], { continue: 'more' }),
    'pods/logs/shop/p/app.log': 'started\n'.repeat(20_000),
    'pods-errors.json': '["forbidden"]',
    'services/shop.json': JSON.stringify([item('s', 'shop')]),
    'resources.json': '[{"kind": "APIResourceList", "apiVersion": "v1", "metadata": {}}]',
    'auth-cani-list/shop.json': '[{"verbs": ["*"]}]',
  }).map(([path, content]) => [`bundle/cluster-resources/${path}`.replace('cluster-resources/../', ''), content]),
);

async function archive(): Promise<Buffer> {
  const tar = pack();
  for (const [name, content] of Object.entries(BUNDLE)) tar.entry({ name }, content);
  tar.entry({ name: 'bundle/cluster-resources/._nodes.json' }, '\0\x05');
  tar.entry({ name: 'bundle/link.json', type: 'symlink', linkname: 'version.yaml' });
  tar.finalize();
  return buffer(tar);
}

describe('a support bundle', () => {
  it.each([
    ['a folder', async () => readPaths([await folderWith(BUNDLE)])],
    ['a tar', async () => readStdin(await archive())],
    ['a .tar.gz', async () => readPaths([`${await folderWith({ 'b.tgz': gzipSync(await archive()) })}/b.tgz`])],
    ['a zip', async () => readPaths([`${await folderWith({ 'b.zip': zipOf(BUNDLE) })}/b.zip`])],
    ['a piped zip', async () => readStdin(zipOf(BUNDLE))],
  ])('as %s covers exactly the lists that it holds whole', async (_, read) => {
    const { ids, coverage, problems } = await read();
    expect(ids.sort()).toEqual([
      'a.io/Widget/shop/w',
      'apiextensions.k8s.io/CustomResourceDefinition/_/widgets.a.io',
      'core/Namespace/_/shop',
      'core/Node/_/n',
      'core/Pod/shop/p',
      'core/Service/shop/s',
    ]);
    expect(coverage).toEqual([
      'a.io/Widget shop synced',
      'apiextensions.k8s.io/CustomResourceDefinition _ synced',
      'core/Node _ synced',
      'core/Pod empty synced',
      'core/Pod shop synced',
      'core/Pod torn unavailable',
      'core/Service shop synced',
    ]);
    expect(problems).toEqual([expect.stringContaining('torn.json:1: ')]);
  });

  it('covers no namespace that -n leaves out', async () => {
    const { coverage } = await readPaths([await folderWith(BUNDLE)], { namespaces: ['empty'] });
    expect(coverage.filter((entry) => !entry.includes(' _ '))).toEqual(['core/Pod empty synced']);
  });

  it.each([
    ['tar', (bytes: Buffer) => bytes.subarray(0, bytes.indexOf('started') + 100)],
    ['gzip', (bytes: Buffer) => gzipSync(bytes.subarray(0, bytes.indexOf('started') + 100)).subarray(0, -12)],
  ])('opens up to the cut in a %s that is cut short', async (_, cut) => {
    const { ids, coverage, problems } = await readStdin(cut(await archive()));
    expect(ids).toContain('core/Pod/shop/p');
    expect(coverage).not.toContain('core/Service shop synced');
    expect(problems[0]).toMatch(/^stdin: it is (cut short|damaged)/);
  });

  it('is not mistaken for a repository with a folder of the same name', async () => {
    const manifest = (name: string) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}}}`;
    const folder = await folderWith({ 'apps/a.yaml': manifest('a'), 'cluster-resources/b.yaml': `[${manifest('b')}]` });
    const { ids, coverage } = await readPaths([folder]);
    expect([ids.length, coverage]).toEqual([2, []]);
  });
});
