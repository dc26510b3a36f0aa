import { dirname, delimiter } from 'node:path';
import { expect, it } from 'vitest';
import { findBinaries } from '@/lab/binaries/binaries';
import { adopted, edited } from './testing/adopted';

async function withTools() {
  const { kubectl, helm } = await findBinaries();
  return { ...process.env, PATH: [dirname(kubectl), dirname(helm), process.env.PATH].join(delimiter) };
}

const HEAD = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n';
const files = (count: number, tag: string, mode: string, ready: number, limit: number, history: number) => ({
  'base/kustomization.yaml': 'resources: [web.yaml]\n',
  'base/web.yaml': `${HEAD}spec:
  replicas: 1
  minReadySeconds: 1
  progressDeadlineSeconds: 100
  revisionHistoryLimit: ${history}
  template:
    spec:
      containers:
        - name: app
          image: web:v0
          env:
            - {name: FIRST, value: one}
            - {name: MODE, value: base}
`,
  'prod/env.yaml': `${HEAD}spec:\n  template:\n    spec:\n      containers:\n        - name: app\n          env:\n            - {name: MODE, value: ${mode}}\n`,
  'prod/kustomization.yaml': `resources: [../base]
replicas:
  - {name: web, count: ${count}}
images:
  - name: web
    newTag: ${tag} # released
patches:
  - path: env.yaml
  - target: {kind: Deployment}
    patch: |-
      - op: replace
        path: /spec/minReadySeconds
        value: ${ready}
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        progressDeadlineSeconds: ${limit}
`,
});

it('puts each value in the base or the overlay that gives it', async () => {
  const env = [
    { name: 'MODE', value: 'live' },
    { name: 'FIRST', value: 'one' },
  ];
  const template = { spec: { containers: [{ name: 'app', image: 'web:v2', env }] } };
  const spec = { replicas: 5, minReadySeconds: 9, progressDeadlineSeconds: 300, revisionHistoryLimit: 4, template };
  const result = await adopted(files(3, 'v1', 'prod', 7, 200, 2), edited('apps/v1', 'Deployment', { spec }), {
    path: 'prod',
    env: await withTools(),
  });
  expect(result).toMatchObject({ files: files(5, 'v2', 'live', 9, 300, 4), notes: [], left: [] });
});

it('says that a template stands between', async () => {
  const chart = {
    'Chart.yaml': '{apiVersion: v2, name: web, version: 1.0.0}',
    'values.yaml': 'replicas: 2\n',
    'templates/web.yaml': `${HEAD}spec:\n  replicas: {{ .Values.replicas }}\n`,
  };
  const { patch, notes } = await adopted(chart, edited('apps/v1', 'Deployment', { spec: { replicas: 5 } }), {
    env: await withTools(),
  });
  expect({ patch, notes }).toEqual({ notes: [expect.stringMatching(/^A Helm template .*values\.yaml:1\.$/)] });
});
