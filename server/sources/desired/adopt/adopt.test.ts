import { describe, expect, it } from 'vitest';
import { adopted, edited } from './testing/adopted';

const MANIFEST = `# The shop's front
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    tier: front
spec:
  replicas: 2   # enough by day

  template:
    spec:
      containers:
      - name: app
        image: 'web:1'
        args:
        - --a # first
        - --b
        env:
        - name: OLD
          value: x
        # Keep this one
        - name: MODE
          value: fast
`;
const ADOPTED = `# The shop's front
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {}
  annotations:
    note: "on"
spec:
  replicas: 5   # enough by day

  template:
    spec:
      containers:
      - name: app
        image: 'web:2'
        args:
        - --a # first
        - --c
        - --d
        env:
        # Keep this one
        - name: MODE
          value: "1"
        - name: NEW
          value: z
`;
const env = [
  { name: 'MODE', value: '1' },
  { name: 'NEW', value: 'z' },
];
const containers = [{ name: 'app', image: 'web:2', args: ['--a', '--c', '--d'], env }];
const LIVE = edited(
  'apps/v1',
  'Deployment',
  { spec: { replicas: 5, template: { spec: { containers } } } },
  { annotations: { note: 'on' } },
);

const configMap = (data: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:${data}`;
const settings = (data: Record<string, string>) => edited('v1', 'ConfigMap', { data });

describe('a manifest', () => {
  it.each<[string, (text: string) => string]>([
    ['as it is', (text) => text],
    ['with CRLF and a BOM', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['without a last line break', (text) => text.trimEnd()],
  ])('gets the live values and keeps its comments, %s', async (_, saved) => {
    const { files, left, notes } = await adopted({ 'my web.yaml': saved(MANIFEST) }, LIVE);
    expect({ files, left, notes }).toEqual({ files: { 'my web.yaml': saved(ADOPTED) }, left: [], notes: [] });
  });

  it.each([
    [' {a: b, c: d} # flow\n', { a: 'x, y', e: 'f' }, ' {a: "x, y", e: f} # flow\n'],
    [
      '\n    a: | # text\n        one\n\n    c: d\n',
      { a: 'one\ntwo\n', c: 'd', e: 'no' },
      '\n    a: | # text\n        one\n        two\n\n    c: d\n    e: "no"\n',
    ],
  ])('keeps the style of %j', async (before, data, after) => {
    expect(await adopted({ 'a.yaml': configMap(before) }, settings(data))).toMatchObject({
      files: { 'a.yaml': configMap(after) },
      left: [],
    });
  });

  it('stays JSON', async () => {
    const json = (data: object) =>
      JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' }, data }, undefined, 4);
    const { files } = await adopted({ 'a.json': json({ a: 'b', c: 'd' }) }, settings({ a: 'x', e: 'f' }));
    expect(files).toEqual({ 'a.json': json({ a: 'x', e: 'f' }) });
  });
});

describe('a patch', () => {
  it('shows no credential and no other object', async () => {
    const other = '---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n';
    const before = configMap(`\n  mode: a\n  password: hunter2-hunter2\n  size: s\n${other}`);
    const result = await adopted({ 'a.yaml': before }, settings({ mode: 'b', password: 'changed-changed', size: 'm' }));
    expect(result.patch).not.toMatch(/hunter2|changed|other|digest/);
    expect(result).toMatchObject({
      command: 'git apply --unidiff-zero adopt.patch',
      notes: [expect.stringContaining('masked')],
      left: ['data.password'],
    });
  });

  it('is not made through an anchor', async () => {
    const { patch, notes } = await adopted(
      { 'a.yaml': configMap('\n  a: &same b\n  c: *same\n') },
      settings({ a: 'x', c: 'b' }),
    );
    expect({ patch, notes }).toEqual({ notes: ['A YAML anchor shares it with other fields.'] });
  });
});
