import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { CLAIM, DEVICE_CLAIM, POD } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { State } from '@/lib/k8s/vocabulary';
import { dotted } from '@/lib/kinds/card-text';
import { conditionOf } from '@/lib/kinds/conditions';
import type { DetailSection, KindDefinition } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import { named } from '@/lib/kinds/targets';
import { containersOf, isLongRunning, statusOf, type Container } from '@/lib/kinds/workloads/template/containers';
import { eachVolume, podSpecRelationships } from '@/lib/kinds/workloads/template/relationships';
import { securitySections } from '@/lib/kinds/workloads/template/security-context';
import { containerLabel, podSpecFacts } from '@/lib/kinds/workloads/template/template';
import { ephemeralClaim } from '@/lib/kinds/workloads/template/volumes';
import { containerFailure } from './container-faults';
import { isFinished, healthOfPod, timedPodHealth } from './health';
import { podHealth } from './health-in-context';
import { sidecarControlPlane } from './istio-sidecar';

export const pod: KindDefinition = {
  key: POD,
  category: 'workloads',
  namespaced: true,
  shortNames: ['po'],
  role: 'pod',
  relationships: [
    ...podSpecRelationships(['spec']),
    sidecarControlPlane,
    {
      type: 'mounts',
      to: [CLAIM],
      declaredBy: '`spec.volumes[].ephemeral`',
      declared: (object, self) => eachVolume(ephemeralClaim)(object.get('spec'), self, object),
    },
    {
      type: 'uses',
      to: [DEVICE_CLAIM],
      declaredBy: '`status.resourceClaimStatuses`',
      declared: (object, { namespace }) =>
        object
          .get('status', 'resourceClaimStatuses')
          .items('name')
          .flatMap((item) => named(item.get('resourceClaimName'), DEVICE_CLAIM, namespace, { optional: true })),
    },
  ],
  health: healthOfPod,
  healthInContext: podHealth,
  describe,
  facts,
  details: ({ id }, ctx) => {
    const object = ctx.body(id);
    return [{ title: 'Containers', rows: containerRows(object) }, ...securitySections(object.get('spec'))];
  },
};

function describe(object: Field): string | undefined {
  if (isFinished(object)) return object.get('status', 'phase').string === 'Failed' ? 'Failed' : 'Completed';
  const containers = containersOf(object.get('spec'));
  if (!object.get('status', 'phase').exists) return counted(containers.length, 'container');
  const statuses = containers.filter(isLongRunning).map((container) => statusOf(object, container));
  const ready = statuses.filter((status) => status.get('ready').isTrue).length;
  const restarts = statuses.reduce((sum, status) => sum + (status.get('restartCount').number ?? 0), 0);
  const isControlPlane = object.get('metadata', 'labels', 'tier').string === 'control-plane';
  const parts = [
    `${ready}/${statuses.length} ready`,
    restarts > 0 && counted(restarts, 'restart'),
    isControlPlane && 'control plane',
  ];
  return dotted(...parts);
}

function facts(object: Field): Facts {
  const containers = containersOf(object.get('spec'));
  const status = object.get('status');
  const addresses = [status.get('podIP'), ...status.itemsAt('podIPs').map((item) => item.get('ip'))];
  const result = podSpecFacts(object.get('spec'), containers);
  result.containers = containers.map(({ name }) => name);
  result.ips = unique(addresses.flatMap((address) => address.string ?? []));
  const timed = timedPodHealth(object);
  if (timed) result.timed = timed;
  if (isFinished(object)) result.dormant = true;
  else if (conditionOf(object, 'Ready')?.status !== 'True') {
    if (isStarting(object, containers)) result.starting = true;
  } else if (!object.get('metadata', 'deletionTimestamp').exists) result.ready = true;
  return result;
}

function isStarting(object: Field, containers: Container[]): boolean {
  const isUntouched = (container: Container): boolean => {
    const state = statusOf(object, container).get('state');
    return !state.exists || /^(ContainerCreating|PodInitializing)$/.test(state.get('waiting', 'reason').string ?? '');
  };
  return object.get('spec', 'nodeName').string !== undefined && containers.every(isUntouched);
}

export function containerRows(object: Field): DetailSection['rows'] {
  return containersOf(object.get('spec')).map((container) => containerRow(object, container));
}

function containerRow(object: Field, container: Container): DetailSection['rows'][number] {
  const status = statusOf(object, container);
  const [phase] = status.get('state').keys;
  const current = status.get('state', phase ?? '');
  const restarts = status.get('restartCount').number ?? 0;
  const parts = [
    container.field.get('image').string,
    current.get('reason').string ?? phase,
    restarts > 0 && counted(restarts, 'restart'),
  ];
  return {
    label: containerLabel(container),
    value: dotted(...parts) ?? '',
    state: containerState(object, container, status),
  };
}

function containerState(object: Field, container: Container, status: Field): State {
  if (!status.exists) return 'unknown';
  const exitCode = status.get('state', 'terminated', 'exitCode').number;
  if (exitCode || containerFailure(object, container)) return 'degraded';
  const isDebugging = container.role === 'ephemeral' && status.get('state', 'running').exists;
  return exitCode === 0 || status.get('ready').isTrue || isDebugging ? 'converged' : 'progressing';
}
