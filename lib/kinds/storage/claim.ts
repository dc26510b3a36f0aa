import type { Field } from '@/lib/k8s/field';
import { kindKey, parseId, type Identity } from '@/lib/k8s/identity';
import { CLAIM, STORAGE_CLASS, VOLUME } from '@/lib/k8s/kind-keys';
import { compareQuantities } from '@/lib/k8s/quantity';
import { dotted } from '@/lib/kinds/card-text';
import { conditionHealth, conditionIs, pendingHealth, quantityGap, specGap } from '@/lib/kinds/conditions';
import type { KindDefinition, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { clusterName, named, namedIds, podsUsing, referenced } from '@/lib/kinds/targets';
import { ATTRIBUTES_CLASS } from './keys';

/** How long a volume may take to be provisioned or attached before that is a fault. */
export const VOLUME_GRACE_MS = 60_000;
const UNBOUND = 'Waiting for a volume';
const BINDING_EVENTS = /^(ProvisioningFailed|ProvisioningSucceeded|FailedBinding|VolumeMismatch)$/;

export const claim: KindDefinition = {
  key: CLAIM,
  category: 'storage',
  namespaced: true,
  shortNames: ['pvc'],
  relationships: [
    clusterName('binds', VOLUME, 'spec.volumeName'),
    {
      type: 'uses',
      to: [STORAGE_CLASS],
      declaredBy: '`spec.storageClassName`',
      // The StorageClass is optional: its name may only match the claim to a static volume, and a bound claim no longer
      // needs it.
      declared: (object) => {
        const isNeeded = object.get('status', 'phase').string === 'Pending' && !object.get('spec', 'volumeName').string;
        return named(className(object), STORAGE_CLASS, null, isNeeded ? {} : { optional: true });
      },
    },
    clusterName('uses', ATTRIBUTES_CLASS, 'spec.volumeAttributesClassName'),
    { type: 'uses', to: [], declaredBy: '`spec.dataSourceRef` or `spec.dataSource`', declared: dataSource },
  ],
  health,
  healthInContext: claimHealth,
  describe: (object) => {
    const size =
      object.get('status', 'capacity', 'storage').intOrString ??
      object.get('spec', 'resources', 'requests', 'storage').intOrString;
    return dotted(size?.toString(), accessModes(object), className(object).string);
  },
};

/** As kubectl abbreviates them: "RWO,ROX". */
export function accessModes(object: Field): string {
  const short = (mode: string): string => mode.replace('Many', 'X').replace(/[a-z]/g, '');
  return object.get('spec', 'accessModes').strings.map(short).join();
}

function className(object: Field): Field {
  const legacy = object.get('metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class');
  return legacy.exists ? legacy : object.get('spec', 'storageClassName');
}

/** The data source is read only at provisioning, and may be deleted afterwards. */
function dataSource(object: Field, { namespace }: Identity): NamedTarget[] {
  const source = ['dataSourceRef', 'dataSource'].map((key) => object.get('spec', key)).find((field) => field.exists);
  const kind = source?.get('kind').string;
  if (source === undefined || kind === undefined) return [];
  const extra = { note: 'restored from', ...(object.get('spec', 'volumeName').string && { optional: true as const }) };
  return referenced(source, kindKey(source.get('apiGroup').string, kind), namespace, extra);
}

function health(object: Field): Health {
  const phase = object.get('status', 'phase').string ?? 'Pending';
  if (phase === 'Bound') return healthOfBound(object);
  const gaps = [specGap('Bound', 'status.phase', phase)];
  if (phase === 'Lost') return { state: 'degraded', reason: 'Its volume is lost', gaps };
  return pendingHealth(object, UNBOUND, gaps);
}

function healthOfBound(object: Field): Health {
  const [wanted, capacity] = [
    object.get('spec', 'resources', 'requests', 'storage'),
    object.get('status', 'capacity', 'storage'),
  ];
  // A volume larger than the request is as good as an exact one.
  const gaps = compareQuantities(wanted.value, capacity.value) === 1 ? quantityGap(wanted, capacity) : [];
  for (const type of ['ControllerResizeError', 'NodeResizeError', 'ModifyVolumeError']) {
    const error = conditionIs(object, type, 'True');
    if (error) return { ...conditionHealth('degraded', error, 'False'), ...(gaps.length > 0 && { gaps }) };
  }
  if (gaps.length > 0) {
    const onNode = conditionIs(object, 'FileSystemResizePending', 'True');
    const { message, since } = onNode ?? conditionIs(object, 'Resizing', 'True') ?? {};
    return {
      state: 'progressing',
      reason: onNode ? 'Waiting for a pod to finish the resize' : 'Resizing',
      detail: message,
      gaps,
      since,
    };
  }
  const modification = object.get('status', 'modifyVolumeStatus');
  if (!modification.exists) return { state: 'converged' };
  const gap = {
    specField: 'spec.volumeAttributesClassName',
    wanted: modification.get('targetVolumeAttributesClassName').string ?? null,
    statusField: 'status.currentVolumeAttributesClassName',
    observed: object.get('status', 'currentVolumeAttributesClassName').string ?? null,
  };
  return modification.get('status').string === 'Infeasible'
    ? { state: 'degraded', reason: 'Its driver refuses the new attributes', gaps: [gap] }
    : { state: 'progressing', reason: 'Changing attributes', gaps: [gap] };
}

/** An unbound claim may be idle, provisioning or stuck. Only its class, its pods and its Events show which. */
export function claimHealth(subject: Summary, ctx: RuleContext): Health {
  const own = subject.health;
  if (own.reason !== UNBOUND) return own;
  const [classId] = namedIds(subject, VOLUME).length > 0 ? [] : namedIds(subject, STORAGE_CLASS);
  if (classId !== undefined && ctx.presence(classId) === 'missing') {
    const reason = `StorageClass ${parseId(classId).name} does not exist`;
    return { ...own, state: 'degraded', reason, fault: { code: 'missing-class', via: classId } };
  }
  const events = ctx.events(subject);
  const storageClass = classId === undefined ? undefined : ctx.get(classId);
  const bindsLate = storageClass ? storageClass.facts.bindsLate : events[0]?.reason === 'WaitForFirstConsumer';
  let { since } = own;
  if (bindsLate) {
    const pods = podsUsing(subject.id, ctx);
    if (pods.length === 0) return { state: 'suspended', reason: 'Idle until a pod uses it', since };
    since = Math.max(since ?? 0, Math.min(...pods.map(({ createdAt }) => createdAt ?? 0))) || undefined;
  }
  const latest = events.find(({ reason }) => BINDING_EVENTS.test(reason));
  if (latest === undefined || latest.reason === 'ProvisioningSucceeded') return { ...own, since };
  const evidence = { ...own, since, reason: latest.reason, detail: latest.message };
  if (/storageclass\S* "[^"]+" not found/.test(latest.message) && storageClass === undefined) {
    return { ...evidence, state: 'degraded', fault: { code: 'missing-class', via: classId } };
  }
  return ctx.reached((since ?? 0) + VOLUME_GRACE_MS)
    ? { ...evidence, state: 'degraded', fault: { code: 'provisioning' } }
    : evidence;
}
