import { specOf } from '@/bench/cluster/application';
import { applied, writtenBy } from '@/bench/cluster/managed-fields';
import { head, ownedBy, SEEDED_AT, uidOf } from '@/bench/cluster/metadata';
import { pod } from '@/bench/cluster/pods';
import { serviceObjects } from '@/bench/cluster/services';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { Placement } from './placement';

export const STORAGE_CLASS = 'standard';
const CONTROLLER = 'kube-controller-manager';
const SIZE = { storage: '20Gi' };
const VOLUME = { accessModes: ['ReadWriteOnce'], storageClassName: STORAGE_CLASS, volumeMode: 'Filesystem' };
const CLAIM = { ...VOLUME, resources: { requests: SIZE } };

type Database = { namespace: string; name: string; replicas: number };

/** A StatefulSet with its headless Service, and a bound claim for each pod. */
export function* databaseObjects({ namespace, name, replicas }: Database, placement: Placement): Generator<KubeObject> {
  const template = { labels: { app: name }, image: 'images.example/postgres:17.2', configMaps: [] };
  const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: CLAIM }];
  const counts = ['replicas', 'readyReplicas', 'availableReplicas', 'currentReplicas', 'updatedReplicas'];
  const statefulSet = {
    ...head('apps/v1', 'StatefulSet', namespace, name, { generation: 1 }),
    spec: { ...specOf(template, replicas), serviceName: name, volumeClaimTemplates },
    status: { ...Object.fromEntries(counts.map((key) => [key, replicas])), observedGeneration: 1 },
  };
  yield applied(statefulSet, SEEDED_AT);
  yield* serviceObjects({ namespace, name, labels: template.labels }, SEEDED_AT);
  const owner = ownedBy('apps/v1', 'StatefulSet', namespace, name);
  for (let ordinal = 0; ordinal < replicas; ordinal++) {
    const claimName = `data-${name}-${ordinal}`;
    yield pod(placement.pod(namespace, `${name}-${ordinal}`, owner), { ...template, claimName }, 'ready', SEEDED_AT);
    yield* boundClaim(namespace, claimName, template.labels);
  }
}

function boundClaim(namespace: string, name: string, labels: JsonObject): KubeObject[] {
  const uid = uidOf('PersistentVolumeClaim', namespace, name);
  const volumeName = `pvc-${uid}`;
  const claim = {
    ...head('v1', 'PersistentVolumeClaim', namespace, name, { labels }),
    spec: { ...CLAIM, volumeName },
    status: { phase: 'Bound', accessModes: VOLUME.accessModes, capacity: SIZE },
  };
  const volume = {
    ...head('v1', 'PersistentVolume', undefined, volumeName),
    spec: {
      ...VOLUME,
      capacity: SIZE,
      claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace, name, uid },
      csi: { driver: 'disk.csi.example', volumeHandle: uid },
      persistentVolumeReclaimPolicy: 'Delete',
    },
    status: { phase: 'Bound' },
  };
  return [claim, volume].map((object) => writtenBy(object, SEEDED_AT, CONTROLLER));
}
