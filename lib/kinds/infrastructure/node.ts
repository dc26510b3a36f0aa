import type { Field } from '@/lib/k8s/field';
import { NODE, POD } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import { dotted, rowsOf, section } from '@/lib/kinds/card-text';
import { awaitingController, conditionGap, conditionOf, conditionsOf } from '@/lib/kinds/conditions';
import type { DetailSection, KindDefinition, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import type { Health, TimedHealth } from '@/lib/kinds/health';
import { formatResource } from '@/lib/kinds/resources';
import { podsUsing } from '@/lib/kinds/targets';
import { timedHealthOf } from '@/lib/kinds/timed-health';

/** The conditions that are bad when true. Others come from add-ons, and their polarity is unknown. */
const PRESSURES = new Set(['MemoryPressure', 'DiskPressure', 'PIDPressure', 'NetworkUnavailable', 'OutOfDisk']);
/** A new node is not ready until its network plugin has started. */
const JOINING_MS = 5 * 60_000;
const ROLE_PREFIX = 'node-role.kubernetes.io/';

export const node: KindDefinition = {
  key: NODE,
  category: 'infrastructure',
  namespaced: false,
  shortNames: ['no'],
  isHub: () => true,
  health,
  healthInContext: nodeHealth,
  describe: (object) => {
    const labels = object.get('metadata', 'labels').keys;
    const roles = labels
      .filter((label) => label.startsWith(ROLE_PREFIX))
      .map((label) => label.slice(ROLE_PREFIX.length));
    const room = object.get('status', 'allocatable');
    const size =
      room.exists && `${formatResource('cpu', room.get('cpu'))} CPU, ${formatResource('memory', room.get('memory'))}`;
    const version = object.get('status', 'nodeInfo', 'kubeletVersion').string;
    return dotted(roles.join(', '), size, version);
  },
  facts,
  details,
};

export function nodeHealth(subject: Summary, ctx: RuleContext): Health {
  return timedHealthOf(subject, ctx) ?? subject.health;
}

function health(object: Field): Health {
  const ready = conditionOf(object, 'Ready');
  if (ready === undefined) return awaitingController(object);
  if (ready.status !== 'True') {
    const reason = ready.status === 'Unknown' ? 'NotReady: its kubelet has stopped reporting' : 'NotReady';
    return {
      state: 'degraded',
      reason,
      detail: ready.message,
      gaps: [conditionGap(ready)],
      since: ready.since,
      fault: { code: 'lost-node' },
    };
  }
  const pressures = conditionsOf(object).filter(({ type, status }) => PRESSURES.has(type) && status === 'True');
  if (pressures[0]) {
    return {
      state: 'degraded',
      reason: listed(pressures.map(({ type }) => type)),
      detail: pressures[0].message,
      gaps: pressures.map((condition) => conditionGap(condition, 'False')),
      since: pressures[0].since,
      fault: { code: 'node-pressure', culprit: pressures[0].type },
    };
  }
  if (object.get('spec', 'unschedulable').isTrue) return { state: 'suspended', reason: 'Cordoned' };
  return { state: 'converged', since: ready.since };
}

function joining(object: Field): TimedHealth | undefined {
  const createdAt = object.get('metadata', 'creationTimestamp').time;
  const isSettingUp = /network ?plugin|cni |CSINode|runtime status check|NoRouteCreated|without a route/i;
  const { state, detail = '', gaps, since } = health(object);
  if (createdAt === undefined || state !== 'degraded' || !isSettingUp.test(detail)) return undefined;
  return {
    health: { state: 'progressing', reason: 'Joining the cluster', detail, gaps, since },
    until: createdAt + JOINING_MS,
  };
}

function facts(object: Field): Facts {
  const addresses = (suffix: RegExp): string[] =>
    object
      .itemsAt('status', 'addresses')
      .flatMap((item) => (suffix.test(item.get('type').string ?? '') ? (item.get('address').string ?? []) : []));
  const taints = object
    .itemsAt('spec', 'taints')
    .map((taint) => ({
      key: taint.get('key').string ?? '',
      value: taint.get('value').string ?? '',
      effect: taint.get('effect').string ?? '',
    }))
    .filter(({ effect }) => effect !== 'PreferNoSchedule');
  return { ips: addresses(/IP$/), hosts: addresses(/(DNS|Hostname)$/), taints, timed: joining(object) };
}

function details(subject: Summary, ctx: RuleContext): DetailSection[] {
  const status = ctx.body(subject.id).get('status');
  const pods = podsUsing(subject.id, ctx);
  const allocatable = status.get('allocatable');
  const room = allocatable.keys
    .map((name) => ({ label: name, value: formatResource(name, allocatable.get(name)) }))
    .filter(({ value }) => value !== '0')
    .map((row) =>
      row.label === 'pods' && ctx.covers(POD, null) ? { ...row, value: `${pods.length} of ${row.value} in use` } : row,
    );
  const { kubeletVersion, containerRuntimeVersion: runtime, osImage, architecture } = status.get('nodeInfo').stringMap;
  const system = rowsOf({
    Kubelet: kubeletVersion,
    Runtime: runtime,
    'Operating system': osImage,
    Architecture: architecture,
  });
  const taints = (subject.facts.taints ?? []).map(({ key, value, effect }) => ({
    label: value === '' ? key : `${key}=${value}`,
    value: effect,
  }));
  return [...section('Allocatable', room), ...section('Taints', taints), ...section('System', system)];
}
