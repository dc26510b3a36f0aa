import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { DEVICE_CLAIM, DEVICE_CLAIM_TEMPLATE, NODE } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import type { KindDefinition, RuleContext, Relationship, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { clusterName, named, podsUsing } from '@/lib/kinds/targets';

const DEVICE_CLASS = 'resource.k8s.io/DeviceClass';

/** A request names its class itself (in the beta versions), under `exactly`, or once for each alternative. */
function classNames(spec: Field): Field[] {
  return spec
    .get('devices', 'requests')
    .items('name')
    .flatMap((request) => [request, request.get('exactly'), ...request.get('firstAvailable').items('name')])
    .map((request) => request.get('deviceClassName'));
}

function requestsAt(...path: string[]): Pick<KindDefinition, 'relationships' | 'describe'> {
  const usesClasses: Relationship = {
    type: 'uses',
    to: [DEVICE_CLASS],
    declaredBy: `\`${path.join('.')}.devices.requests\``,
    declared: (object) => classNames(object.get(...path)).flatMap((name) => named(name, DEVICE_CLASS, null)),
  };
  return {
    relationships: [usesClasses],
    describe: (object) =>
      listed(unique(classNames(object.get(...path)).flatMap((name) => name.string ?? []))) || undefined,
  };
}

export const deviceClaim: KindDefinition = {
  key: DEVICE_CLAIM,
  category: 'infrastructure',
  namespaced: true,
  ...requestsAt('spec'),
  health: (object) =>
    object.get('status', 'allocation').exists
      ? { state: 'converged' }
      : { state: 'suspended', reason: 'Idle until a pod uses it' },
  healthInContext: awaitedByPod,
};

function awaitedByPod({ id, health }: Summary, ctx: RuleContext): Health | undefined {
  if (health.state !== 'suspended') return undefined;
  const [pod] = podsUsing(id, ctx);
  if (pod === undefined) return undefined;
  const gaps = [{ specField: 'spec.devices', wanted: 'allocated', statusField: 'status.allocation', observed: null }];
  return { state: 'progressing', reason: 'Waiting for a device', gaps, since: pod.createdAt };
}

export const deviceClaimTemplate: KindDefinition = {
  key: DEVICE_CLAIM_TEMPLATE,
  category: 'infrastructure',
  namespaced: true,
  ...requestsAt('spec', 'spec'),
};

export const deviceClass: KindDefinition = {
  key: DEVICE_CLASS,
  category: 'infrastructure',
  namespaced: false,
  isHub: () => true,
  describe: (object) => counted(object.itemsAt('spec', 'selectors').length, 'selector'),
};

export const deviceSlice: KindDefinition = {
  key: 'resource.k8s.io/ResourceSlice',
  category: 'infrastructure',
  namespaced: false,
  role: 'bookkeeping',
  relationships: [clusterName('runs-on', NODE, 'spec.nodeName', { optional: true })],
  describe: (object) =>
    `${counted(object.itemsAt('spec', 'devices').length, 'device')} of ${object.get('spec', 'driver').string ?? 'no driver'}`,
};

export const deviceTaintRule: KindDefinition = {
  key: 'resource.k8s.io/DeviceTaintRule',
  category: 'infrastructure',
  namespaced: false,
  role: 'policy',
  relationships: [clusterName('governs', DEVICE_CLASS, 'spec.deviceSelector.deviceClassName', { optional: true })],
  describe: (object) => ['key', 'effect'].flatMap((key) => object.get('spec', 'taint', key).string ?? []).join(':'),
};
