import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { sharedLab } from '@/lab/testing/shared-lab';
import { findings } from '@/lib/analysis/incidents/findings';
import { EVERYTHING } from '@/lib/k8s/scope';
import { createEngine } from '@/server/cli/source-options';

const definition = (kind: string, subresources: string) => `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${kind.toLowerCase()}s.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: ${kind}, plural: ${kind.toLowerCase()}s}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {${subresources}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`;

const OBJECTS = `
{apiVersion: example.com/v1, kind: Note, metadata: {name: plain}, spec: {text: hello}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: unwatched}, spec: {size: 1}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: stuck, finalizers: [example.com/cleanup]}}`;

it('finds a stuck finalizer and an object that no controller observes, and spares a kind without a status', async () => {
  const lab = await sharedLab('api-server');
  await lab.apply(`${definition('Widget', 'status: {}')}\n---${definition('Note', '')}`);
  await lab.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  await lab.apply(OBJECTS);
  await lab.kubectl(['delete', 'configmap', 'stuck', '--wait=false']);
  const config = join(lab.folder, 'driftmap.yaml');
  await writeFile(config, 'stalledAfter: 2s');

  const engine = (await createEngine({ kubeconfig: lab.kubeconfig, config }))?.start();
  if (engine === undefined) throw new Error('The lab has no kubeconfig.');
  onTestFinished(() => engine.stop());
  const stalled = () =>
    findings(engine.read(EVERYTHING), [])
      .flatMap(({ rule, message }) => (rule === 'stalled' ? [message] : []))
      .sort();
  await expect
    .poll(stalled)
    .toEqual([
      'ConfigMap stuck has been terminating for more than 2s, held by finalizer example.com/cleanup',
      'Widget unwatched has waited for more than 2s, and no controller has ever observed it',
    ]);
});
