// What would go wrong in applying a manifest, or soon after.
import { scalersOf } from '@/lib/analysis/drift/autoscalers';
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';
import { isHandEdit } from '@/lib/analysis/drift/compare/writers';
import { Declarations } from '@/lib/analysis/drift/declarations';
import { findingOf, type ClusterView, type Rule } from '@/lib/analysis/health/cluster-view';
import { gitOpsName, gitOpsStatus } from '@/lib/analysis/releases/gitops';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { isDeployTool } from '@/lib/k8s/managers';
import { compareQuantities } from '@/lib/k8s/quantity';
import { maskDigests, maskDigestsIn } from '@/lib/k8s/redaction';
import { labelSelector, matches } from '@/lib/k8s/selector';
import { listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import { replaces, type Applying, type Merged } from './merge';

const common = { severity: 'warning', level: 'preview' } as const;
const immutable: Rule = {
  ...common,
  id: 'immutable-field',
  severity: 'error',
  title: 'Changes that the API server would refuse',
  summary: 'A manifest changes a field that cannot be changed.',
  help: 'Leave the field as it is, or delete the object and recreate it.',
};
const overwrite: Rule = {
  ...common,
  id: 'overwrites-hand-edit',
  title: 'Hand edits that would be lost',
  summary: 'A manifest sets a field that a person has changed in the cluster.',
  help: 'Put the live value in the manifest if it is still needed.',
};
const takenBack: Rule = {
  ...common,
  id: 'taken-back',
  title: 'Changes that a controller would undo',
  summary: 'A manifest changes a field that an autoscaler, an owner or a self-healing release sets.',
  help: 'Make the change where that controller takes its value from.',
};
const badSelector: Rule = {
  ...common,
  id: 'selector-mismatch',
  severity: 'error',
  title: 'Workloads that would not select their own pods',
  summary: "A workload's selector does not match the labels of its pod template, which the API server refuses.",
  help: 'Give the template every label that the selector asks for.',
};
export const APPLY_RULES = [immutable, badSelector, overwrite, takenBack];

/** Each pattern is matched against the kind plus the path without list keys. */
const IMMUTABLE = [
  /^(Deployment|ReplicaSet|DaemonSet|StatefulSet|Job)\.spec\.selector\b/,
  /^StatefulSet\.spec\.(serviceName|volumeClaimTemplates|podManagementPolicy)\b/,
  /^Job\.spec\.(template|completions|completionMode)\b/,
  /^Pod\.spec\.(?!(initC|c)ontainers\[]\.image$|tolerations|activeDeadlineSeconds|schedulingGates)/,
  /^Service\.spec\.clusterIPs?$/,
  /^PersistentVolumeClaim\.spec\.(accessModes|storageClassName|volumeMode|volumeName|selector|dataSource)/,
  /^(Cluster)?RoleBinding\.roleRef\b/,
  /^StorageClass\.(provisioner|parameters|reclaimPolicy|volumeBindingMode)\b/,
  /^(PriorityClass\.(value|preemptionPolicy)|Secret\.type|IngressClass\.spec\.controller|RuntimeClass\.handler)$/,
  /^CustomResourceDefinition\.spec\.scope$/,
];

/** `isFromRelease`: the manifest was rendered as its release renders it, so that release will apply it. */
export function obstaclesOf(
  db: ClusterView,
  id: ObjectId,
  applying: Applying,
  { changed }: Merged,
  isFromRelease: boolean,
): Finding[] {
  const { topology } = db;
  const { policy } = topology.graph.index(Declarations);
  const name = nameWithKind(id);
  const found = (rule: Rule, place: FieldCursor, message: string, more: Partial<Finding> = {}): Finding => ({
    ...findingOf(rule, { object: id, field: maskDigestsIn(place.field), message: maskDigestsIn(message) }),
    ...(place.declared !== undefined && { declared: maskDigests(place.declared) }),
    ...(place.live !== undefined && { live: maskDigests(place.live) }),
    ...more,
  });
  const fixed = applying.schema.isBuiltIn ? changed.filter(isImmutable) : [];
  // A manifest with a resourceVersion was made from the live object, so its author has seen the hand edits.
  const edited = replaces(applying.manifest) || (applying.applier ?? applying.previous) === undefined ? [] : changed;
  const overwritten = edited.flatMap((place) => {
    const owners = place.live === undefined ? [] : place.ownership.writers;
    const managers = unique(owners.filter((each) => isHandEdit(each, policy)).map(({ manager }) => manager));
    return managers.length > 0
      ? found(overwrite, place, `${place.field} of ${name} was set by ${listed(managers)}, and would be overwritten`, {
          managers,
        })
      : [];
  });

  const [first] = changed.filter(({ trail }) => !trail.startsWith('.metadata'));
  const replicas = changed.find(({ trail }) => trail === '.spec.replicas');
  const scaler = replicas?.declared === 0 ? undefined : scalersOf(topology, id)[0];
  const owner = topology.get(id)?.owners.find(({ controller }) => controller);
  const byOwner =
    owner &&
    changed.find(
      ({ live, ownership }) =>
        live !== undefined &&
        ownership.writers.every(({ manager }) => !policy.isSource(manager) && !isDeployTool(manager)),
    );
  const gitOps = isFromRelease ? undefined : gitOpsStatus(id, topology);
  return [
    ...fixed.map((place) => found(immutable, place, `${name} would be refused: ${place.field} cannot be changed`)),
    ...overwritten,
    ...(replicas && scaler
      ? [
          found(
            takenBack,
            replicas,
            `${nameWithKind(scaler.id)} sets the replicas of ${name}, and would set them again`,
            { related: [scaler.id] },
          ),
        ]
      : []),
    ...(owner && byOwner
      ? [
          found(
            takenBack,
            byOwner,
            `${nameWithKind(objectId(owner.kind, null, owner.name))} controls ${name}, and would put ${byOwner.field} back`,
          ),
        ]
      : []),
    // The manifest may be about to be committed to that release's repository.
    ...(first && gitOps?.selfHeals
      ? [
          found(
            takenBack,
            first,
            `${gitOpsName(gitOps)} would undo this change to ${name}, unless it is made in its source`,
            { severity: 'info', id: `${takenBack.id} ${id}` },
          ),
        ]
      : []),
  ];
}

/** Validates the object as it would be after the change. */
export function invalidities(id: ObjectId, object: KubeObject): Finding[] {
  const spec = new Field(object).get('spec');
  const selector = spec.get('selector');
  if (parseId(id).group !== 'apps' || !selector.exists || !spec.get('template').exists) return [];
  if (matches(labelSelector(selector), spec.get('template', 'metadata', 'labels').stringMap)) return [];
  const message = `${nameWithKind(id)} would be refused: its selector does not match the labels of its pod template`;
  return [findingOf(badSelector, { object: id, field: selector.path, message })];
}

function isImmutable({ kindTrail, root, declared, live }: FieldCursor): boolean {
  const object = new Field(root.live);
  if (/^(ConfigMap|Secret)\.(data|binaryData|immutable)\b/.test(kindTrail)) return object.get('immutable').isTrue;
  if (kindTrail === 'PersistentVolumeClaim.spec.resources.requests.storage')
    return (compareQuantities(declared, live) ?? 0) < 0;
  // A Service may become an ExternalName, and a claim without a class or volume may be given one.
  if (kindTrail.startsWith('Service.') && (declared === undefined || live === undefined)) return false;
  if (/^PersistentVolumeClaim\.spec\.(storageClassName|volumeName)$/.test(kindTrail) && live === undefined)
    return false;
  return IMMUTABLE.some((pattern) => pattern.test(kindTrail));
}
