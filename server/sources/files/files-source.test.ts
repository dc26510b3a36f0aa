import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import type { JsonObject } from '@/lib/k8s/json';
import { KindCatalog } from '@/lib/kinds/catalog';
import { SourceError } from '@/server/sources/source-error';
import { InputReader } from './input-files';
import { readManifests } from './manifests';
import { zipOf } from './testing/archives';
import { readPaths, readStdin } from './testing/drain';
import { folderWith } from './testing/folder';

const yaml = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const object = (name: string, fields: JsonObject = {}, metadata: JsonObject = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  ...fields,
  metadata: { name, ...metadata },
});
const json = (value: unknown) => JSON.stringify(value, null, 2);
const idsOf = (...names: string[]) => names.map((name) => `core/ConfigMap/default/${name}`);
const [A, B] = [object('a'), object('b')];
const TWO = `${yaml('a')}---\n${yaml('b')}`;

describe('shapes of input', () => {
  it.each<[string, string | Buffer]>([
    ['documents', `%YAML 1.1\n---\n# empty\n--- # first\n${yaml('a')}...\n---\nnull\n---\n${yaml('b')}---`],
    ['CRLF in UTF-16', Buffer.from(`\ufeff${TWO.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['joined files with marks', `\ufeff${yaml('a')}\ufeff---\n\ufeff${yaml('b')}`],
    ['gzip', gzipSync(TWO)],
    ['a zip with odd paths', zipOf({ '../a.yaml': yaml('a'), 'in\\b.yml': yaml('b'), '__MACOSX\\a.yaml': '[' })],
    ['a List in a List', json({ apiVersion: 'v1', kind: 'List', items: [A, { kind: 'List', items: [B] }] })],
    ['a typed list', json({ apiVersion: 'v1', kind: 'ConfigMapList', items: [{ metadata: A.metadata }, B] })],
    ['a list under any other kind, as kubectl does', json({ apiVersion: 'v1', kind: 'list', items: [A, B] })],
    ['a bare array', json([A, B])],
    ['concatenated JSON', json(A) + json([B])],
    ['a JSON value per line', `${JSON.stringify(A)}\n\n${JSON.stringify(B)}\n`],
    ['JSON among YAML', `${json(A)}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: 'b'},}`],
  ])('reads %s', async (_, content) => {
    const { objects, problems, coverage, events } = await readStdin(content);
    expect(objects).toEqual(['a', 'b'].map((name) => object(name, {}, { namespace: 'default' })));
    expect([problems, coverage]).toEqual([[], []]);
    expect(events.at(-1)).toEqual({ type: 'connection', connection: { status: 'connected' } });
  });

  it('takes a named kind that ends in List for an object', async () => {
    const { ids } = await readStdin(json(object('a', { apiVersion: 'example.com/v1', kind: 'AllowList', items: [1] })));
    expect(ids).toEqual(['example.com/AllowList/default/a']);
  });

  it('walks a folder, past loops and files that are not for a cluster', async () => {
    const folder = await folderWith({
      'a.yaml': yaml('a'),
      'deep/er/B.JSON': json(B),
      'deep/kustomization.yaml':
        'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata: {name: k}',
      'deep/patch.yaml': '- {op: remove, path: /spec}',
      'Chart.yaml': 'apiVersion: v2\nname: shop',
      'package.json': '{"name": "shop"}',
      'tsconfig.json': '{\n  // strict\n  "strict": true /* : */\n}',
      'README.md': yaml('readme'),
      '.git/x.yaml': yaml('git'),
      'node_modules/x.yaml': yaml('module'),
    });
    await symlink(folder, join(folder, 'deep', 'loop'), 'junction');
    const { ids, problems } = await readPaths([folder, join(folder, 'a.yaml')]);
    expect([ids, problems]).toEqual([idsOf('a', 'b'), []]);
  });

  it('keeps the newest copy of an object that comes twice', async () => {
    const copy = (resourceVersion?: string) => object('a', {}, { resourceVersion });
    const { objects } = await readStdin(json([copy('9'), copy('10'), copy('8'), copy()]));
    expect(objects.map(({ metadata }) => metadata.resourceVersion)).toEqual(['10']);
  });

  it('knows the file and line of each object and field', async () => {
    const list = 'kind: List\nitems:\n- apiVersion: v1\n  kind: Pod\n  metadata: {name: p}\n  spec:\n    containers:\n';
    const text = `# top\n${yaml('a')}---\n\n${list}    - name: one\n\n    - name: two\n      "image": x\n---\n${json([B])}`;
    const path = join(await folderWith({ 'all.yaml': text }), 'all.yaml');
    const [a, pod, b] = readManifests((await new InputReader().read(path)).files[0]!, new KindCatalog()).manifests;
    expect([a!.file, a!.lineOf(), a!.lineOf(['metadata', 'name']), pod!.lineOf()]).toEqual([path, 2, 5, 10]);
    expect(pod!.lineOf(['spec', 'containers', 1, 'image'])).toBe(18);
    expect(pod!.lineOf(['spec', 'containers', 1, 'absent'])).toBe(17);
    expect([b!.lineOf(), b!.lineOf(['metadata', 'name'])]).toEqual([21, 25]);
  });
});

describe('bad input', () => {
  const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n';

  it.each([
    [`${SECRET}  a: *hunter2`, ':10: a value starts with *'],
    [`${SECRET}  a: !hunter2!x y`, ':10: a value starts with !'],
    [`${SECRET}  a: hunter2: x`, ':10: bad indentation'],
    [`${SECRET}\ta: hunter2`, ':10: tab characters'],
    [`${SECRET}  a: "hunter2`, ':10: a bracket or quote is never closed'],
    ['{"kind": "Secret",\n"a": "hunter2" "b": 1}', ':7: missed comma'],
    ['apiVersion: v1\nkind: configmap\nmetadata: {name: c}', ':7: apiVersion or kind is in the wrong letter case'],
    [`${yaml('c')}\`\`\``, ':10: this line is a Markdown code fence'],
    ['apiVersion:\u00a0v1\nkind: Pod', ':6: a no-break space'],
    ['// note\n{\n  "kind": "Pod"\n}', ':6: neither JSON nor YAML has // comments'],
    ['hunter2', ':6: this is not a Kubernetes object'],
    ['kind: Pod\nmetadata: {name: p}', ':6: the object has no apiVersion'],
    ['apiVersion: v1\nkind: Pod\nmetadata:\n  name: 12', ':9: metadata.name is not text'],
    ['kind: List\nitems:\n- apiVersion: v1\n  kind: Pod', ':8: the object has no metadata.name'],
    [`${yaml('lost')}${yaml('a')}`, ':10: a second object starts with no "---"'],
  ])('names the line in %j, quotes nothing and loads the rest', async (bad, expected) => {
    const { ids, problems } = await readStdin(`${yaml('a')}---\n${bad}\n---\n${yaml('b')}`);
    expect(ids).toEqual(idsOf('a', 'b'));
    expect(problems).toEqual([expect.stringContaining(`stdin${expected}`)]);
    expect(problems[0]).not.toContain('hunter2');
  });

  it('reads a quoted number or boolean as meant, and says that a server would refuse it', async () => {
    const spec = 'spec:\n  replicas: "3"\n  paused: "true"\n  selector: {matchLabels: {replicas: "2"}}\n';
    const manifest = (apiVersion: string) =>
      `apiVersion: ${apiVersion}\nkind: Deployment\nmetadata: {name: d}\n${spec}`;
    const { objects, problems } = await readStdin(`${manifest('apps/v1')}---\n${manifest('example.com/v1')}`);
    const selector = { matchLabels: { replicas: '2' } };
    expect(objects.map(({ spec }) => spec)).toEqual([
      { replicas: 3, paused: true, selector },
      { replicas: '3', paused: 'true', selector },
    ]);
    expect(problems).toEqual([
      'stdin:5: replicas must be a number; remove its quotes.',
      'stdin:6: paused must be a boolean; remove its quotes.',
    ]);
  });

  it.each(['SHOP', 'shop.', 'ｓｈｏｐ'])('keeps an object in %s, and says that it is no namespace', async (name) => {
    const { ids, problems } = await readStdin(`${yaml('a')}  namespace: ${name}`);
    expect(ids).toEqual([`core/ConfigMap/${name}/a`]);
    expect(problems).toEqual([expect.stringContaining('stdin:5: metadata.namespace is not a valid name')]);
  });

  it('says so of a dumped object too', async () => {
    const { problems } = await readStdin(json(object('a', {}, { namespace: 'SHOP', resourceVersion: '7' })));
    expect(problems).toEqual([expect.stringContaining('metadata.namespace is not a valid name')]);
  });

  it('loses only the torn line of line-delimited JSON', async () => {
    const { ids, problems } = await readStdin(`${JSON.stringify(A)}\n{"kind":"Conf\n${JSON.stringify(B)}`);
    expect([ids, problems]).toEqual([idsOf('a', 'b'), [expect.stringContaining('stdin:2: ')]]);
  });

  it('reports a broken file in a folder, and a foreign file that is named', async () => {
    const folder = await folderWith({ 'in/a.yaml': yaml('a'), 'in/bad.yaml': 'a: [', 'Chart.yaml': 'name: shop' });
    const { ids, problems } = await readPaths([join(folder, 'in'), join(folder, 'Chart.yaml')]);
    expect(ids).toEqual(idsOf('a'));
    expect(problems).toEqual([
      expect.stringContaining(`${join(folder, 'in', 'bad.yaml')}:1: `),
      expect.stringContaining('Chart.yaml:1: this is not a Kubernetes object'),
    ]);
  });

  it('refuses a path that does not exist', async () => {
    const folder = await folderWith({ 'a.yaml': yaml('a') });
    const opening = readPaths([folder, join(folder, 'typo.yaml')]);
    await expect(opening).rejects.toThrow(SourceError);
    await expect(opening).rejects.toThrow('typo.yaml: it does not exist');
  });

  it.each<[string | Buffer, string]>([
    ['', 'No Kubernetes objects were found in stdin.'],
    ['kind: List\nitems: []', 'No Kubernetes objects'],
    ['a: [', 'stdin:1: '],
    [zipOf({ 'a.yaml': TWO }).subarray(0, 80), 'stdin: it is damaged'],
    [zipOf({ 'a.yaml': TWO }, 1), 'stdin: it is encrypted'],
    [gzipSync(TWO).subarray(0, 40), 'stdin: it is cut short'],
  ])('refuses input without objects (%#)', async (content, expected) => {
    await expect(readStdin(content)).rejects.toThrow(expected);
  });
});

describe('namespaces', () => {
  const custom = (kind: string, metadata: JsonObject = {}) => object('x', { apiVersion: 'a.io/v1', kind }, metadata);
  const INPUT = json([
    A,
    object('b', {}, { namespace: 'other' }),
    object('n', { kind: 'Node' }, { namespace: 'other' }),
    custom('Defined', { namespace: 'other' }),
    custom('Dumped', { uid: 'u1' }),
    custom('Unknown'),
    object('d', {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      spec: { group: 'a.io', scope: 'Cluster', names: { kind: 'Defined' } },
    }),
  ]);

  it('places each object as the API server would, within -n', async () => {
    expect((await readStdin(INPUT, { namespaces: ['shop', 'ops'] })).ids).toEqual([
      'core/ConfigMap/shop/a',
      'core/Node/_/n',
      'a.io/Defined/_/x',
      'a.io/Dumped/_/x',
      'a.io/Unknown/shop/x',
      'apiextensions.k8s.io/CustomResourceDefinition/_/d',
    ]);
  });

  it('claims with --complete only what -n lets through', async () => {
    expect((await readStdin(INPUT, { complete: true })).coverage).toEqual(['* _ synced']);
    const { coverage } = await readStdin(INPUT, { complete: true, namespaces: ['shop'] });
    expect(coverage).toEqual(expect.arrayContaining(['* shop synced', 'core/Node _ synced']));
    expect(coverage).not.toContain('* _ synced');
  });
});

describe('now', () => {
  it('is the newest thing that happened, not a date to come', async () => {
    const status = { notAfter: '2031-01-01T00:00:00Z', conditions: [{ lastTransitionTime: '2024-05-02T10:00:00Z' }] };
    const deleting = { deletionTimestamp: '2024-05-02T10:30:00Z', deletionGracePeriodSeconds: 3600 };
    const { source } = await readStdin(
      json([object('a', { status }, { creationTimestamp: '2024-05-01T00:00:00Z' }), object('b', {}, deleting)]),
    );
    expect(source.now()).toBe(Date.parse('2024-05-02T10:00:00Z'));
  });
});
