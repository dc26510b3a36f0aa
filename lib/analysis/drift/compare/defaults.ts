// The API server's defaults. OpenAPI lists few of them for built-in kinds, and `managedFields` credits a defaulted
// field to whoever wrote its neighbours.
import { Field } from '@/lib/k8s/field';
import { deepEqual, isRecord, type Json } from '@/lib/k8s/json';
import type { FieldCursor } from './field-cursor';
import { isApplier } from './writers';

type Rule = Json | ((place: FieldCursor) => boolean);

const allocated = (): boolean => true;
const oneOf =
  (...values: Json[]) =>
  ({ live }: FieldCursor): boolean =>
    values.some((value) => deepEqual(value, live));
const beside = (place: FieldCursor, key: string): Field => new Field(place.parent?.live).get(key);
const specOf = (place: FieldCursor): Field => new Field(place.root.live).get('spec');

function isDefaultPullPolicy(place: FieldCursor): boolean {
  // The default pull policy is chosen when the container is created, and stays when its image changes.
  const images = [beside(place, 'image').string, new Field(place.parent?.declared).get('image').string];
  const floats = (image: string): boolean => /:latest(@|$)/.test(image) || !/[:@][^/]*$/.test(image);
  return images.some((image) => image !== undefined && place.live === (floats(image) ? 'Always' : 'IfNotPresent'));
}

/** An applier that sends port 0 becomes the manager of the port that the server allocates. */
function isAllocatedPort({ declared, ownership }: FieldCursor): boolean {
  return ownership.owners.every((writer) => declared === 0 && isApplier(writer));
}

function isDefaultToleration({ live }: FieldCursor): boolean {
  const { key = '', tolerationSeconds } = new Field(live).stringMap;
  return /^node\.kubernetes\.io\/(not-ready|unreachable)$/.test(key) && tolerationSeconds === '300';
}

/** Each pattern matches the kind plus the path without list keys: `Service.spec.ports[].protocol`. */
const DEFAULTS: readonly (readonly [RegExp, Rule])[] = [
  [/\.ports\[]\.protocol$/, 'TCP'],
  [/\.imagePullPolicy$/, isDefaultPullPolicy],
  [/\.terminationMessagePath$/, '/dev/termination-log'],
  [/\.terminationMessagePolicy$/, 'File'],
  [/Probe\.(timeoutSeconds|successThreshold)$/, 1],
  [/Probe\.periodSeconds$/, 10],
  [/Probe\.failureThreshold$/, 3],
  [/\.httpGet\.scheme$/, 'HTTP'],
  [/\.httpGet\.path$/, '/'],
  [/\.(grpc\.service|hostPath\.type)$/, ''],
  [/\.fieldRef\.apiVersion$/, 'v1'],
  [/\.resourceFieldRef\.divisor$/, '0'],
  [/\.defaultMode$/, 0o644],
  [/\.serviceAccountToken\.expirationSeconds$/, 3600],
  [/\.spec\.dnsPolicy$/, 'ClusterFirst'],
  [/\.spec\.restartPolicy$/, 'Always'],
  [/\.spec\.schedulerName$/, 'default-scheduler'],
  [/\.spec\.terminationGracePeriodSeconds$/, 30],
  [/^Pod\.spec\.enableServiceLinks$/, true],
  [/^Pod\.spec\.serviceAccountName$/, 'default'],
  [/^Pod\.spec\.(nodeName|priority|preemptionPolicy)$/, allocated],
  [/^Pod\.spec\.tolerations\[]$/, isDefaultToleration],
  [/^\w+\.spec\.(replicas|minReplicas|completions|parallelism)$/, 1],
  [/^\w+\.spec\.revisionHistoryLimit$/, 10],
  [/^\w+\.spec\.progressDeadlineSeconds$/, 600],
  [/^\w+\.spec\.(strategy|updateStrategy)\.type$/, 'RollingUpdate'],
  [/^Deployment\..*\.rollingUpdate\.max(Surge|Unavailable)$/, '25%'],
  [/^(DaemonSet|StatefulSet)\..*\.rollingUpdate\.maxUnavailable$/, 1],
  [/^(DaemonSet|StatefulSet)\..*\.rollingUpdate\.(maxSurge|partition)$/, 0],
  [/^StatefulSet\.spec\.podManagementPolicy$/, 'OrderedReady'],
  [/\.persistentVolumeClaimRetentionPolicy\.when(Deleted|Scaled)$/, 'Retain'],
  [/\.volumeClaimTemplates\[]\.(apiVersion|kind|status)$/, allocated],
  [/\.spec\.volumeMode$/, 'Filesystem'],
  [/^PersistentVolumeClaim\.spec\.(volumeName|storageClassName)$/, allocated],
  [/^PersistentVolume\.spec\.persistentVolumeReclaimPolicy$/, 'Retain'],
  [/^StorageClass\.(reclaimPolicy|volumeBindingMode)$/, oneOf('Delete', 'Immediate')],
  [/Job\.spec\.suspend$/, false],
  [/^Job\.spec\.backoffLimit$/, 6],
  [
    /^Job\.spec\.(completionMode|manualSelector|podReplacementPolicy)$/,
    oneOf('NonIndexed', false, 'TerminatingOrFailed'),
  ],
  [/^Job\.spec\.selector$/, allocated],
  [/^CronJob\.spec\.concurrencyPolicy$/, 'Allow'],
  [/^CronJob\.spec\.successfulJobsHistoryLimit$/, 3],
  [/^CronJob\.spec\.failedJobsHistoryLimit$/, 1],
  [/^Service\.spec\.type$/, 'ClusterIP'],
  [/^Service\.spec\.sessionAffinity$/, 'None'],
  [/^Service\.spec\.sessionAffinityConfig\.clientIP\.timeoutSeconds$/, 10800],
  [/^Service\.spec\.(in|ex)ternalTrafficPolicy$/, 'Cluster'],
  [/^Service\.spec\.allocateLoadBalancerNodePorts$/, true],
  [/^Service\.spec\.ipFamilyPolicy$/, 'SingleStack'],
  [/^Service\.spec\.(clusterIPs?|ipFamilies|healthCheckNodePort)$/, allocated],
  [/^Service\.spec\.ports\[]\.nodePort$/, isAllocatedPort],
  [/^Service\.spec\.ports\[]\.targetPort$/, (place) => place.live === beside(place, 'port').value],
  [/^Secret\.type$/, 'Opaque'],
  [/^Namespace\.(spec\.finalizers|metadata\.labels\.kubernetes\.io\/metadata\.name)$/, allocated],
  [
    /^NetworkPolicy\.spec\.policyTypes$/,
    (place) => deepEqual(place.live, specOf(place).get('egress').exists ? ['Ingress', 'Egress'] : ['Ingress']),
  ],
  [/RoleBinding\.(roleRef|subjects\[])\.apiGroup$/, 'rbac.authorization.k8s.io'],
  [
    /\.webhooks\[]\.(failurePolicy|matchPolicy|reinvocationPolicy|timeoutSeconds)$/,
    oneOf('Fail', 'Equivalent', 'Never', 10),
  ],
  [/[rR]ules\[]\.scope$/, '*'],
  [/(\.clientConfig|^APIService\.spec)\.service\.port$/, 443],
  [/^CustomResourceDefinition\.spec\.conversion\.strategy$/, 'None'],
  [/^CustomResourceDefinition\.spec\.names\.(listKind|singular)$/, allocated],
  [/^PriorityClass\.preemptionPolicy$/, 'PreemptLowerPriority'],
  [
    /^HorizontalPodAutoscaler\.spec\.metrics$/,
    [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } }],
  ],
  [/^HorizontalPodAutoscaler\.spec\.behavior\.scale(Up|Down)\.selectPolicy$/, 'Max'],
  [/^HorizontalPodAutoscaler\.spec\.behavior\.scaleUp\.stabilizationWindowSeconds$/, 0],
];

/** Whether the live value is what the server would have put there by itself. */
export function isDefault(place: FieldCursor, isBuiltIn: boolean): boolean {
  if (deepEqual(place.schema.shape.default, place.live)) return true;
  if (!isBuiltIn) return false;
  const path = place.kindTrail;
  const rule = DEFAULTS.find(([pattern]) => pattern.test(path))?.[1];
  return typeof rule === 'function' ? rule(place) : deepEqual(rule, place.live);
}

/** Go's `omitempty` drops most zero values. These fields keep theirs, because zero and absent mean different things. */
const MEANINGFUL_ZERO =
  /\.(allowPrivilegeEscalation|automountServiceAccountToken|enableServiceLinks|hostUsers|privileged|readOnlyRootFilesystem|runAsNonRoot|runAsUser|runAsGroup|fsGroup|ttlSecondsAfterFinished|tolerationSeconds|minAvailable|maxUnavailable|replicas|enabled)$/;
/** Numbers for which zero asks for the default. */
const ZERO_IS_UNSET = /Probe\.\w+$|\.(nodePort|targetPort|healthCheckNodePort|priority)$/;

/** Selectors for which empty means "everything" and absent does not. Other built-in selectors treat the two alike. */
const OPTIONAL_SELECTOR =
  /^NetworkPolicy\..*\.(from|to)\[]\.\w+Selector$|^PodDisruptionBudget\.spec\.selector$|(Affinity\..*|\.topologySpreadConstraints\[])\.(label|namespace)Selector$/;

export function isEmptySelector(place: FieldCursor, side: 'declared' | 'live'): boolean {
  const [value, { step }] = [place[side], place];
  if (!isRecord(value) || typeof step !== 'string' || !/^selector$|Selector$/.test(step)) return false;
  // Built-in groups have no dot, or end in k8s.io.
  const isCustom = /^(?!.*\.k8s\.io\/).*\..*\//.test(new Field(place.root.live).get('apiVersion').string ?? '');
  const isEmpty = Object.values(value).every(
    (part) => Object.keys(part ?? {}).length === 0 && typeof part === 'object',
  );
  return isEmpty && (OPTIONAL_SELECTOR.test(place.kindTrail) || (isCustom && step !== 'nodeSelector' && !place.isMap));
}

/** Fields that the API server drops when another field makes them meaningless. */
function isDropped(place: FieldCursor): boolean {
  const [, field] =
    /^Service\.spec\.(sessionAffinityConfig|ipFamilies|ipFamilyPolicy|internalTrafficPolicy)$/.exec(place.kindTrail) ??
    [];
  const { sessionAffinity = 'None', type } = specOf(place).stringMap;
  return (
    field !== undefined && (field === 'sessionAffinityConfig' ? sessionAffinity === 'None' : type === 'ExternalName')
  );
}

/** Whether a declared value is empty or zero, so that the API server omits it from the live object. */
export function saysNothing(place: FieldCursor): boolean {
  const { declared } = place;
  if (declared === undefined || isDropped(place)) return true;
  if (place.isItem || isEmptySelector(place, 'declared')) return false;
  if (Array.isArray(declared)) return declared.length === 0;
  if (isRecord(declared)) return place.children().every(saysNothing);
  return !declared && !place.parent?.isMap && !MEANINGFUL_ZERO.test(place.trail);
}

/** Whether a declared value leaves the choice to the server. */
export function asksForDefault(place: FieldCursor): boolean {
  return (place.declared === '' && !place.parent?.isMap) || (place.declared === 0 && ZERO_IS_UNSET.test(place.trail));
}
