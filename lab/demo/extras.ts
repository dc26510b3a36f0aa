import { fileURLToPath } from 'node:url';
import type { Lab } from '@/lab/lab';
import { manifest } from '@/lab/scenarios/manifests';
import { installOperator, widget } from '@/lab/scenarios/operator';
import { perform } from '@/lab/scenarios/scenario';

const SNAPSHOTS = 'snapshot.storage.k8s.io';
const ISTIO = 'networking.istio.io';
const CONTENT = 'snapcontent-5f1c7a92';
const PATIENCE = '--timeout=150s';

/** It has the names of the real definition, and takes any fields. */
function definition(group: string, kind: string, plural: string, scope: string, hasStatus = false): object {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const version = { name: 'v1', served: true, storage: true, schema, subresources: hasStatus ? { status: {} } : {} };
  const annotations = group === SNAPSHOTS ? { 'api-approved.kubernetes.io': 'unapproved, a stand-in' } : {};
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations },
    spec: { group, scope, names: { kind, plural }, versions: [version] },
  };
}

const DEFINITIONS = [
  definition(ISTIO, 'VirtualService', 'virtualservices', 'Namespaced'),
  definition(ISTIO, 'DestinationRule', 'destinationrules', 'Namespaced'),
  definition(SNAPSHOTS, 'VolumeSnapshot', 'volumesnapshots', 'Namespaced', true),
  definition(SNAPSHOTS, 'VolumeSnapshotContent', 'volumesnapshotcontents', 'Cluster', true),
  definition(SNAPSHOTS, 'VolumeSnapshotClass', 'volumesnapshotclasses', 'Cluster'),
];

/** Adds what the shop lacks for every step of the walkthroughs to have an example. Only the demo pays for it. */
export async function installExtras(lab: Lab): Promise<void> {
  await perform(lab, 'widgets', [{ apply: [manifest('v1', 'Namespace', 'widgets')] }, ...installOperator('widgets')]);
  await perform(lab, 'shop', [
    { apply: [...DEFINITIONS, widget('bestsellers', 8)] },
    { kubectl: `wait crd --all --for=condition=Established ${PATIENCE}` },
  ]);
  // The mesh comes first: nothing answers for the webhook that would check its objects.
  for (const file of ['mesh.yaml', 'platform.yaml']) {
    await lab.kubectl(['apply', '-f', fileURLToPath(new URL(file, import.meta.url))]);
  }
  await finishSnapshot(lab);
  await lab.kubectl(['wait', 'deployments', '--all', '-A', '--for=condition=Available', PATIENCE]);
  await lab.kubectl(['wait', 'jobs', '--all', '-A', '--for=condition=Complete', PATIENCE]);
  await lab.kubectl(['wait', 'hpa', '--all', '-A', '--for=condition=ScalingActive', PATIENCE]);
}

/** Plays the snapshot controller, once. */
async function finishSnapshot({ client }: Lab): Promise<void> {
  const report = (path: string, status: object): Promise<unknown> =>
    client.merge(
      `/apis/${SNAPSHOTS}/v1/${path}/status`,
      { status: { readyToUse: true, ...status } },
      'snapshot-controller',
    );
  await report(`volumesnapshotcontents/${CONTENT}`, { restoreSize: 20 * 2 ** 30 });
  await report('namespaces/shop/volumesnapshots/postgres-before-migration', {
    restoreSize: '20Gi',
    boundVolumeSnapshotContentName: CONTENT,
  });
}
