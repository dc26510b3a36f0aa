import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { objectId, type Identity } from '@/lib/k8s/identity';
import { LEASE, POD } from '@/lib/k8s/kind-keys';
import { countStates, worstOf } from '@/lib/k8s/state-counts';
import { counted, listed } from '@/lib/k8s/text';
import { dotted, rowsOf, section } from '@/lib/kinds/card-text';
import { conditionOf, conditionHealth } from '@/lib/kinds/conditions';
import type { DetailSection, KindDefinition, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import { localName } from '@/lib/kinds/targets';

export const SYSTEM_NAMESPACE = 'kube-system';
const COMPONENTS = ['kube-apiserver', 'etcd', 'kube-controller-manager', 'kube-scheduler', 'cloud-controller-manager'];

/** A Lease has no health: an uninstalled controller leaves an expired one behind, which harms nothing. */
export const lease: KindDefinition = {
  key: LEASE,
  category: 'infrastructure',
  namespaced: true,
  role: 'bookkeeping',
  relationships: [{ type: 'uses', to: [POD], declaredBy: '`spec.holderIdentity` (inferred)', declared: holdingPod }],
  describe: (object) => {
    const holder = holderOf(object);
    return holder === undefined ? 'Not held' : `Held by ${holder}`;
  },
  details: ({ id }, ctx) => {
    const object = ctx.body(id);
    const rows = rowsOf({
      Holder: object.get('spec', 'holderIdentity').string ?? 'nobody',
      'Last renewed': object.get('spec', 'renewTime').string ?? 'never',
      Expired: !ctx.seesHeartbeats ? 'not known: renewals are not kept' : hasExpired(object, ctx) ? 'yes' : 'no',
      'Changes of holder': String(object.get('spec', 'leaseTransitions').number ?? 0),
    });
    return [{ title: 'Lease', rows }];
  },
};

/** `holderIdentity` is usually `HOST_UUID`. An API server uses a hash, and puts its host in a label. */
function holderOf(object: Field): string | undefined {
  const labels = object.get('metadata', 'labels');
  const host = labels.get('apiserver.kubernetes.io/identity').exists
    ? labels.get('kubernetes.io/hostname').string
    : undefined;
  return host ?? object.get('spec', 'holderIdentity').string?.split('_')[0];
}

export function componentOf({ name, labels }: Pick<Summary, 'name' | 'labels'>): string | undefined {
  const claims = [labels['apiserver.kubernetes.io/identity'], labels.component, labels['k8s-app'], name];
  return COMPONENTS.find((component) => claims.includes(component));
}

/** The holder's host name is its pod's name, except for a static pod, which is named `COMPONENT-NODE`. */
function holdingPod(object: Field, { name, namespace }: Identity): NamedTarget[] {
  const holder = holderOf(object);
  if (holder === undefined || namespace === 'kube-node-lease') return [];
  const component = componentOf({ name, labels: object.get('metadata', 'labels').stringMap });
  return [holder, ...(component === undefined ? [] : [`${component}-${holder}`])].map((pod) => ({
    id: objectId(POD, namespace, pod),
    field: 'spec.holderIdentity',
    note: 'holder',
    inferred: true,
    ifPresent: true,
  }));
}

/** Allows twice the lease duration, for clock skew. */
function hasExpired(object: Field, ctx: RuleContext): boolean {
  const renewed = object.get('spec', 'renewTime').time;
  return (
    ctx.seesHeartbeats &&
    renewed !== undefined &&
    ctx.reached(renewed + 2000 * (object.get('spec', 'leaseDurationSeconds').number ?? 15))
  );
}

/** Each component as its pods and Leases show it. A managed cluster hides the pods and shows only the Leases. */
export function controlPlaneSections(ctx: RuleContext): DetailSection[] {
  const [allPods, allLeases] = [ctx.list(POD, SYSTEM_NAMESPACE), ctx.list(LEASE, SYSTEM_NAMESPACE)];
  const rows = COMPONENTS.flatMap((component): DetailSection['rows'] => {
    const pods = allPods.filter((pod) => componentOf(pod) === component && !pod.facts.dormant);
    const leases = allLeases.filter((each) => componentOf(each) === component).map(({ id }) => ctx.body(id));
    if (pods.length + leases.length === 0) return [];
    const holders = unique(leases.filter((each) => !hasExpired(each, ctx)).flatMap((each) => holderOf(each) ?? []));
    const parts = [
      pods.length > 0 && `${pods.filter(({ facts }) => facts.ready).length}/${counted(pods.length, 'pod')} ready`,
      leases.length > 0 && (holders.length > 0 ? `lease held by ${listed(holders)}` : 'nobody holds its lease'),
    ];
    const states = pods.map(({ health }) => health.state);
    if (leases.length > 0) states.push(holders.length > 0 ? 'converged' : 'unknown');
    return [{ label: component, value: dotted(...parts) ?? '', state: worstOf(countStates(states)) }];
  });
  return section('Control plane', rows);
}

export const leaseCandidate: KindDefinition = {
  key: 'coordination.k8s.io/LeaseCandidate',
  category: 'infrastructure',
  namespaced: true,
  role: 'bookkeeping',
  relationships: [localName('uses', LEASE, 'spec.leaseName', { optional: true })],
  describe: (object) => object.get('spec', 'binaryVersion').string,
};

export const componentStatus: KindDefinition = {
  key: 'core/ComponentStatus',
  category: 'infrastructure',
  namespaced: false,
  shortNames: ['cs'],
  role: 'bookkeeping',
  // The API server probes only its own host, and so fails to reach healthy components that run elsewhere.
  health: (object) => {
    const healthy = conditionOf(object, 'Healthy', object.get('conditions'));
    if (healthy === undefined) return { state: 'unknown', reason: 'No status' };
    return conditionHealth(healthy.status === 'True' ? 'converged' : 'unknown', healthy);
  },
  describe: () => 'Probed by the API server',
};
