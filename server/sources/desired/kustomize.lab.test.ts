import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { findBinaries } from '@/lab/binaries/binaries';
import { driftSummary } from '@/lib/analysis/drift/report';
import { EVERYTHING } from '@/lib/k8s/scope';
import { Engine } from '@/server/engine/engine';
import { openFiles } from '@/server/sources/files/files-source';
import { folderWith } from '@/server/sources/files/testing/folder';
import { configMap, MARKER } from './testing/manifests';

it.each(['.', 'prod'])('builds only the overlay from %s, and again when its base changes', async (path) => {
  const folder = await folderWith({
    'base/kustomization.yaml': 'resources: [app.yaml]',
    'base/app.yaml': configMap('base', { a: 'base' }),
    'prod/kustomization.yaml': '{namespace: prod, resources: [../base], patches: [{path: patch.yaml}]}',
    'prod/patch.yaml': configMap('base', { b: 'prod' }),
  });
  const stdin = Readable.from([configMap('prod', { a: 'base', b: 'prod' })]);
  const source = await openFiles({ paths: ['-'], namespaces: [], complete: true, stdin });
  const env = { ...process.env, PATH: dirname((await findBinaries()).kubectl) };
  const engine = new Engine(source, {
    desired: { paths: [join(folder, path)], defaultNamespace: 'default', env, pollMs: 50 },
  });
  onTestFinished(() => engine.stop());
  await engine.start().firstSync();
  const read = () => engine.read(EVERYTHING);
  expect(driftSummary(read())).toMatchObject({ compared: { file: 1 }, drifted: [], notices: [] });

  await writeFile(join(folder, 'base/app.yaml'), configMap('base', { a: 'changed' }));
  await expect
    .poll(() => read().findingsOf('core/ConfigMap/prod/app'))
    .toMatchObject([{ declared: 'changed', location: { file: join(folder, 'base/app.yaml') } }]);

  await writeFile(join(folder, 'base/app.yaml'), `stringData: [${MARKER}`);
  await expect.poll(() => read().unreadable[0]?.message).toContain('does not build');
  expect(JSON.stringify(read().unreadable)).not.toContain(MARKER);
});

it('points at the line that gives each value', async () => {
  const web = (replicas: number, image: string, value: string) =>
    `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: ${replicas}\n  template:\n    spec:\n      containers:\n        - name: app\n          image: ${image}\n          workingDir: ${value}\n`;
  const folder = await folderWith({
    'base/kustomization.yaml': '{resources: [web.yaml], transformers: [labels.yaml]}',
    'base/labels.yaml':
      'apiVersion: builtin\nkind: LabelTransformer\nmetadata: {name: a}\nlabels: {team: a}\nfieldSpecs: [{path: metadata/labels, create: true}]',
    'base/web.yaml': web(1, 'web:1', '/base'),
    'prod/kustomization.yaml':
      'namePrefix: prod-\nresources: [../base]\npatches: [{path: more.yaml}]\nimages:\n  - {name: web, newTag: v2}',
    'prod/more.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 3}',
  });
  const stdin = Readable.from([web(1, 'web:1', '/edited').replace('{name: web}', '{name: prod-web}')]);
  const env = { ...process.env, PATH: dirname((await findBinaries()).kubectl) };
  const engine = new Engine(await openFiles({ paths: ['-'], namespaces: [], complete: true, stdin }), {
    desired: { paths: [join(folder, 'prod')], defaultNamespace: 'default', env },
  });
  onTestFinished(() => engine.stop());
  await engine.start().firstSync();
  const findings = engine.read(EVERYTHING).findingsOf('apps/Deployment/default/prod-web');
  expect(findings.filter(({ rule }) => rule === 'drift')).toMatchObject([
    { declared: 'a', location: { file: join(folder, 'base/labels.yaml'), line: 4 } },
    { declared: 3, location: { file: join(folder, 'prod/more.yaml'), line: 4 } },
    { declared: 'web:v2', location: { file: join(folder, 'prod/kustomization.yaml'), line: 5 } },
    { declared: '/base', location: { file: join(folder, 'base/web.yaml'), line: 11 } },
  ]);
});
