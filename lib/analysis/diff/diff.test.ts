import { describe, expect, it } from 'vitest';
import { diffMarkdown } from '@/lib/export/diff-markdown';
import { diffText } from '@/lib/export/diff-text';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { diff } from './diff';
import { formatSide, momentOf, parseSide, type Side } from './side';
import { snapshotOf } from './snapshot';
import { PROD, STAGING } from './testing/environment';
import type { DiffReport } from './types';

type Sight = { complete?: boolean; scope?: Scope };

function side(yaml: string, namespace: string, { complete, scope = EVERYTHING }: Sight = {}) {
  const db = clusterOf(yaml, { complete }).reader.read(scope, NOW);
  return snapshotOf(db, { source: 'test', namespaces: [namespace] });
}

const { graph } = clusterOf([]);
const compared = (prod: string, sight?: Sight, staging = STAGING) =>
  diff(side(staging, 'staging'), side(prod, 'prod', sight), graph);
const found = ({ onlyLeft, onlyRight, different }: DiffReport) => [
  ...onlyLeft,
  ...onlyRight,
  ...different.flatMap(({ fields }) => fields.map(({ field }) => field)),
];
const and = (yaml: string, ...more: string[]) => [yaml, ...more].join('\n---\n');
const WEB = 'spec.template.spec.containers[name=web]';

it('finds no difference between two namespaces of the same manifests', () => {
  const report = compared(PROD);
  expect([found(report), report.unchecked, report.compared]).toEqual([[], [], 11]);
});

it.each([
  ['web:1', 'web:2', `${WEB}.image`],
  ['replicas: 1', 'replicas: 3', 'spec.replicas'],
  ['cpu: 100m', 'cpu: 200m', `${WEB}.resources.requests.cpu`],
  ['value: info', 'value: debug', `${WEB}.env[name=LOG_LEVEL].value`],
  ['db.prod.svc', 'db.other.svc', `${WEB}.env[name=DB].value`],
  ['- {name: LOG_LEVEL, value: info}', '', `${WEB}.env[name=LOG_LEVEL]`],
  [
    '  args:',
    '  livenessProbe: {httpGet: {port: 80, path: /up}, periodSeconds: 5}\n          args:',
    `${WEB}.livenessProbe`,
  ],
  ['{name: settings-c8d9f2g4h5}', '{name: settings-2222222222}', `${WEB}.envFrom[0].configMapRef.name`],
  [
    '{checksum/config:',
    '{upstream-hash-by: $uri, checksum/config:',
    'spec.template.metadata.annotations.upstream-hash-by',
  ],
  ['mode: fast', 'mode: slow', 'data.mode'],
  ['{password:', '{user: me, password:', 'data.user'],
  ['team: shop', 'team: other', 'metadata.labels.team'],
  ['type: NodePort', 'type: NodePort, clusterIP: None', 'spec.clusterIP'],
])('finds %s against %s once, whichever side has it', (before, after, field) => {
  const edited = PROD.replace(before, after);
  const swapped = diff(side(edited, 'prod'), side(STAGING, 'staging'), graph);
  expect([found(compared(edited)), found(swapped)]).toEqual([[field], [field]]);
});

it.each([
  ['cpu: 100m', 'cpu: "0.1"'],
  ['replicas: 1', 'replicas: 1\n  revisionHistoryLimit: 10\n  paused: false\n  strategy: {type: RollingUpdate}'],
  ['ports: [{port: 80}]', 'clusterIP: 10.0.0.9, ports: [{port: 80, nodePort: 30001, protocol: TCP}]'],
])('takes %s and %s as equal, whichever side has it', (before, after) => {
  const edited = PROD.replace(before, after);
  const swapped = diff(side(edited, 'prod'), side(STAGING, 'staging'), graph);
  expect([found(compared(edited)), found(swapped)]).toEqual([[], []]);
});

it("keeps a namespace's name where it is no reference, and shows real values", () => {
  const edit = (yaml: string, name: string) =>
    yaml.replace('value: info', `value: ${name}`).replace('web:1', `web:${name}`).replace(':5432', `:${name.length}`);
  expect(compared(edit(PROD, 'prod'), {}, edit(STAGING, 'staging')).different[0]!.fields).toMatchObject([
    { left: 'db.staging.svc.cluster.local:7', right: 'db.prod.svc.cluster.local:4' },
    { left: 'staging', right: 'prod' },
    { left: 'example.com/web:staging', right: 'example.com/web:prod' },
  ]);
});

it('leaves out old generations, owned objects, and replicas that an autoscaler sets', () => {
  const owner = 'ownerReferences: [{apiVersion: x.test/v1, kind: Vault, name: db, uid: "1"}]';
  const prod = and(
    PROD.replace('replicas: 1', 'replicas: 7').replace('Secret, metadata: {', `Secret, metadata: {${owner}, `),
    '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings-2222222222, namespace: prod}, data: {mode: old}}',
    `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web, namespace: prod},
      spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`,
  );
  expect(found(compared(prod))).toEqual(['autoscaling/HorizontalPodAutoscaler/prod/web']);
});

describe('what a side cannot see', () => {
  it('is not counted as only on the other side', () => {
    const report = compared(PROD, { scope: { key: 'no-secrets', allows: (kind) => kind !== 'core/Secret' } });
    expect([found(report), report.unpaired.left]).toEqual([[], ['core/Secret/staging/db']]);
    expect(report.unchecked).toEqual([expect.stringContaining('not known whether "prod" has Secret db')]);
    expect(report.workloads.find(({ right }) => right.endsWith('/web'))!.unseenConfig).toEqual(['Secret db']);
  });

  it('includes what a partial dump lacks', () => {
    const prod = PROD.replace('name: uploads', 'name: files');
    expect(compared(prod, { complete: false })).toMatchObject({
      onlyLeft: [],
      onlyRight: ['core/PersistentVolumeClaim/prod/files'],
      unpaired: { left: ['core/PersistentVolumeClaim/staging/uploads'] },
    });
  });
});

it('leads with the workloads that differ, and keeps text from a cluster as text', () => {
  const report = compared(PROD.replace('web:1', 'web:2').replace('mode: fast', 'mode: "<b>|\\e[0m\\n# x"'));
  expect(report.workloads[0]).toMatchObject({
    image: { left: ['example.com/web:1'], right: ['example.com/web:2'], differs: true },
    replicas: { differs: false },
    config: ['ConfigMap settings-c8d9f2g4h5'],
  });
  expect(diffText(report)).toContain('data.mode: "fast" → "<b>|\\u001b[0m\\n# x"');
  expect(diffMarkdown(report)).toContain(String.raw`"\<b\>\|\\u001b\[0m\\n\# x"`);
});

describe('a side', () => {
  it('may hold commas and equals signs in a name', () => {
    const text = 'context=a,b:c=d,namespace=shop,at=2h';
    expect(parseSide(text)).toEqual({ context: 'a,b:c=d', namespace: 'shop', at: '2h' });
    expect(formatSide(parseSide(text) as Side)).toBe(text);
    expect(momentOf({ at: '2h' }, NOW)).toBe(NOW - 7_200_000);
  });

  it.each([
    'shop',
    'namespace=',
    'namespace=a|b',
    'at=soon',
    'at=1h,at=2h',
    'at=1h,baseline=a',
    'context=a,from=b',
    'at=999999999999d',
  ])('cannot be %s', (text) => expect(parseSide(text)).toBeTypeOf('string'));
});
