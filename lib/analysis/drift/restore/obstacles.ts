// What keeps a command from restoring a field.
import type { Difference } from '@/lib/analysis/drift/compare/difference';
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';
import { Field, overlaps } from '@/lib/k8s/field';
import { compareQuantities } from '@/lib/k8s/quantity';
import { holdsUnknown } from '@/lib/k8s/unknown-value';
import { touchesMask } from './json-patch';
import { ownedWhole } from './units';

export type Obstacle = 'secret' | 'masked' | 'incomparable' | 'unknown' | 'immutable' | 'dependent' | 'unsafe-name';

/** The immutable fields of built-in kinds. The pattern is matched against `kindTrail`. */
const IMMUTABLE = new RegExp(
  `^(${[
    '(Deployment|ReplicaSet|DaemonSet|StatefulSet|Job)\\.spec\\.selector',
    'StatefulSet\\.spec\\.(serviceName|podManagementPolicy|volumeClaimTemplates)',
    'Job\\.spec\\.(template|completionMode|podFailurePolicy)',
    'Pod\\.spec\\.(?!(containers|initContainers)\\[]\\.image$|activeDeadlineSeconds$)\\w+',
    '(Cluster)?RoleBinding\\.roleRef',
    'PersistentVolumeClaim\\.spec\\.(accessModes|storageClassName|volumeMode|volumeName|selector|dataSource|dataSourceRef)',
    'StorageClass\\.(provisioner|parameters|reclaimPolicy|volumeBindingMode)',
    'PriorityClass\\.(value|preemptionPolicy)',
    'IngressClass\\.spec\\.controller',
    'RuntimeClass\\.handler',
  ].join('|')})\\b`,
);

/** If a unit that matches the first pattern stays drifted, the server may refuse those that match the second. */
const DEPENDENTS: readonly (readonly [RegExp, RegExp])[] = [
  [
    /\.spec\.(containers|initContainers|volumes)(\[])?$/,
    /\.(volumes|volumeMounts|volumeDevices|[a-zA-Z]*ontainers)(\[])?$/,
  ],
  [/^\.spec\.selector\b/, /^\.spec\.template\.metadata\.labels\b/],
];

export function obstacleTo({ change }: Difference, unit: FieldCursor, isBuiltIn: boolean): Obstacle | undefined {
  if (change === 'edited') return 'unknown';
  if (isBuiltIn && isImmutable(unit)) return 'immutable';
  if (!touchesMask(unit)) return undefined;
  return holdsUnknown(unit.declared) ? 'incomparable' : 'masked';
}

/** Whether `unit` cannot be restored while `other` stays drifted. */
export function dependsOn(unit: FieldCursor, other: FieldCursor): boolean {
  return (
    // Writing part of an atomic value would make the applier the writer of the rest, which would hide that drift.
    overlaps(ownedWhole(unit).field, other.field) ||
    DEPENDENTS.some(([stays, follows]) => stays.test(other.trail) && follows.test(unit.trail))
  );
}

function isImmutable({ root, trail, declared, live }: FieldCursor): boolean {
  const object = new Field(root.live);
  const path = (object.get('kind').string ?? '') + trail;
  if (/^ConfigMap\.(data|binaryData|immutable)\b/.test(path)) return object.get('immutable').isTrue;
  if (/^Service\.spec\.clusterIPs?$/.test(path)) return declared !== undefined && live !== undefined;
  if (path === 'PersistentVolumeClaim.spec.resources.requests.storage')
    return (compareQuantities(declared, live) ?? 0) < 0;
  return IMMUTABLE.test(path);
}
