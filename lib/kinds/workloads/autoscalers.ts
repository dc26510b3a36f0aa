import { Field } from '@/lib/k8s/field';
import { kindKeyOf, nameWithKind, type KindKey } from '@/lib/k8s/identity';
import { tryParseJson } from '@/lib/k8s/json';
import { DEPLOYMENT, HPA, REPLICA_SET, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import { section } from '@/lib/kinds/card-text';
import {
  awaitingController,
  conditionIs,
  conditionOf,
  conditionHealth,
  countGap,
  staleStatus,
} from '@/lib/kinds/conditions';
import type { KindDefinition, LocalFinding, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health, TimedHealth } from '@/lib/kinds/health';
import { formatResources } from '@/lib/kinds/resources';
import { localName, named } from '@/lib/kinds/targets';
import { timedHealthOf } from '@/lib/kinds/timed-health';
import { metricsSources } from './metrics-server';

const APPS_KINDS = new Map<string, KindKey>([
  ['Deployment', DEPLOYMENT],
  ['ReplicaSet', REPLICA_SET],
  ['StatefulSet', STATEFUL_SET],
]);
/** New pods have no metrics until they have been scraped twice. */
const PODS_TOO_NEW = /did not receive metrics|no metrics returned/;
const FIRST_METRICS_MS = 3 * 60_000;

function scaleTarget(reference: Field, namespace: string | null): NamedTarget[] {
  const kind = reference.get('kind').string;
  if (kind === undefined) return [];
  const apiVersion = reference.get('apiVersion').string;
  const key = (apiVersion === undefined ? APPS_KINDS.get(kind) : undefined) ?? kindKeyOf(apiVersion ?? '', kind);
  return named(reference.get('name'), key, namespace);
}

/** Finds several HPAs that scale one target. Only the first HPA gets the finding. */
function rivalAutoscalers({ id, references }: Summary, ctx: RuleContext): LocalFinding[] {
  return references.flatMap((target): LocalFinding[] => {
    if (target.type !== 'scales' || !('id' in target)) return [];
    const all = ctx.referrers(target.id).filter(({ kindKey }) => kindKey === HPA);
    if (all.length < 2 || all[0]?.id !== id) return [];
    const message = `Autoscalers ${listed(all.map(({ name }) => name))} each set the replicas of ${nameWithKind(target.id)}`;
    const related = [target.id, ...all.slice(1).map((rival) => rival.id)];
    return [{ rule: 'contested', severity: 'warning', message, field: target.field, related }];
  });
}

export const horizontalAutoscaler: KindDefinition = {
  key: HPA,
  category: 'workloads',
  namespaced: true,
  shortNames: ['hpa'],
  role: 'policy',
  relationships: [
    {
      type: 'scales',
      to: [],
      declaredBy: '`spec.scaleTargetRef`',
      declared: (object, { namespace }) => scaleTarget(object.get('spec', 'scaleTargetRef'), namespace),
    },
    ...metricsSources,
  ],
  health: (object) => staleStatus(object) ?? healthOfHorizontal(object),
  healthInContext: timedHealthOf,
  check: rivalAutoscalers,
  facts: (object) => ({ timed: overdueMetrics(object) }),
  describe: (object) => {
    const range = `${object.get('spec', 'minReplicas').number ?? 1}–${object.get('spec', 'maxReplicas').number ?? '?'}`;
    const current = object.get('status', 'currentReplicas').number;
    return current === undefined ? `${range} replicas` : `${counted(current, 'replica')} of ${range}`;
  },
};

/** `autoscaling/v1` has no field for conditions and carries them in an annotation. */
function conditionList(object: Field): Field {
  const list = object.get('status', 'conditions');
  const text = object.get('metadata', 'annotations', 'autoscaling.alpha.kubernetes.io/conditions').string;
  if (list.exists || text === undefined) return list;
  return new Field({ status: { conditions: tryParseJson(text) } }).get('status', 'conditions');
}

function healthOfHorizontal(object: Field): Health {
  const list = conditionList(object);
  const [able, active] = [conditionOf(object, 'AbleToScale', list), conditionOf(object, 'ScalingActive', list)];
  if (able?.status === 'False')
    return conditionHealth(able.reason?.startsWith('Failed') ? 'degraded' : 'progressing', able);
  if (active?.status === 'False') {
    if (active.reason === 'ScalingDisabled') {
      return { state: 'suspended', reason: 'Its target is scaled to zero', since: active.since };
    }
    if (PODS_TOO_NEW.test(active.message ?? '')) {
      return { ...conditionHealth('progressing', active), reason: 'Waiting for metrics' };
    }
    const health = conditionHealth('degraded', active);
    return /^FailedGet\w*Metric/.test(active.reason ?? '') ? { ...health, fault: { code: 'no-metrics' } } : health;
  }
  if (able === undefined) return awaitingController(object);
  const wanted = object.get('status', 'desiredReplicas').number ?? 0;
  const gaps = countGap('status.desiredReplicas', wanted, object.get('status', 'currentReplicas'));
  if (gaps.length === 0) return { state: 'converged', since: active?.since };
  return {
    state: 'progressing',
    reason: `Scaling to ${wanted}`,
    gaps,
    since: object.get('status', 'lastScaleTime').time,
  };
}

function overdueMetrics(object: Field): TimedHealth | undefined {
  const active = conditionOf(object, 'ScalingActive', conditionList(object));
  if (active?.status !== 'False' || !PODS_TOO_NEW.test(active.message ?? '')) return undefined;
  const health: Health = { ...conditionHealth('degraded', active), fault: { code: 'no-metrics' } };
  return { health, from: (active.since ?? 0) + FIRST_METRICS_MS };
}

const VPA = 'autoscaling.k8s.io/VerticalPodAutoscaler';

export const verticalAutoscaler: KindDefinition = {
  key: VPA,
  category: 'workloads',
  namespaced: true,
  shortNames: ['vpa'],
  role: 'policy',
  relationships: [
    {
      type: 'scales',
      to: [],
      declaredBy: '`spec.targetRef`',
      declared: (object, { namespace }) => scaleTarget(object.get('spec', 'targetRef'), namespace),
    },
    ...metricsSources,
  ],
  health: (object) => staleStatus(object) ?? healthOfVertical(object),
  describe: (object) => {
    const mode = object.get('spec', 'updatePolicy', 'updateMode');
    // An unquoted Off is a boolean to some YAML readers.
    return mode.string === 'Off' || mode.value === false ? 'Recommends only' : `Mode ${mode.string ?? 'Auto'}`;
  },
  details: ({ id }, ctx) => {
    const recommendations = ctx.body(id).itemsAt('status', 'recommendation', 'containerRecommendations');
    const rows = recommendations.map((item) => ({
      label: item.get('containerName').string ?? '',
      value: formatResources(item.get('target')),
    }));
    return section('Recommended requests', rows);
  },
};

function healthOfVertical(object: Field): Health {
  const unsupported = conditionIs(object, 'ConfigUnsupported', 'True');
  if (unsupported) return { ...conditionHealth('degraded', unsupported, 'False'), reason: 'ConfigUnsupported' };
  const provided = conditionOf(object, 'RecommendationProvided');
  if (provided?.status === 'True') return conditionHealth('converged', provided);
  const idle = conditionIs(object, 'NoPodsMatched', 'True');
  if (idle) return { state: 'suspended', reason: 'Its target has no pods', since: idle.since };
  return provided ? conditionHealth('progressing', provided) : awaitingController(object);
}

export const verticalAutoscalerCheckpoint: KindDefinition = {
  key: 'autoscaling.k8s.io/VerticalPodAutoscalerCheckpoint',
  category: 'workloads',
  namespaced: true,
  shortNames: ['vpacheckpoint'],
  role: 'bookkeeping',
  relationships: [localName('uses', VPA, 'spec.vpaObjectName', { optional: true })],
  describe: (object) => object.get('spec', 'containerName').string,
};
