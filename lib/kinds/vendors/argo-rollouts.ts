import { Field } from '@/lib/k8s/field';
import { DEPLOYMENT, SERVICE } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { State } from '@/lib/k8s/vocabulary';
import { dotted } from '@/lib/kinds/card-text';
import { conditionOf, conditionHealth, staleStatus } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { named } from '@/lib/kinds/targets';
import { healthByPods } from '@/lib/kinds/workloads/by-pods';
import { currentPods } from '@/lib/kinds/workloads/deployment';
import {
  describeReplicas,
  healthOfCounts,
  replicaCounts,
  REPLICATED,
  unobserved,
} from '@/lib/kinds/workloads/replicas';
import { SPEC_TEMPLATE } from '@/lib/kinds/workloads/template/template';
import { healthReconciled, phaseHealth, vendorKind } from './vendor-kind';

const ROLLOUT_PHASES: Record<string, State> = {
  Healthy: 'converged',
  Progressing: 'progressing',
  Paused: 'suspended',
  Degraded: 'degraded',
};
const SERVICE_FIELDS = [
  ['canary', 'stableService'],
  ['canary', 'canaryService'],
  ['blueGreen', 'activeService'],
  ['blueGreen', 'previewService'],
] as const;

/** A Rollout that borrows a Deployment's template notes that Deployment's generation in an annotation. */
function staleWorkload(object: Field): Health | undefined {
  const generation = object.get('metadata', 'annotations', 'rollout.argoproj.io/workload-generation').value;
  return staleStatus(new Field({ metadata: { generation } }), object.get('status', 'workloadObservedGeneration'));
}

function healthOfRollout(object: Field): Health {
  const status = object.get('status');
  const counts = replicaCounts(object);
  const byCounts = healthOfCounts({
    ...counts,
    updated: { field: status.get('updatedReplicas'), wanted: counts.wanted },
  });
  const health =
    phaseHealth(status.get('phase'), ROLLOUT_PHASES, status.get('message').string) ?? withoutPhase(object, byCounts);
  if (health.state === 'converged') return health;
  const since = health.since ?? conditionOf(object, 'Progressing')?.field.get('lastUpdateTime').time;
  // Steps and analyses can take any time. The controller enforces the progress deadline and reports when it has passed.
  return { ...health, gaps: byCounts.gaps ?? health.gaps, since, openEnded: true };
}

/** Controllers before 1.0 wrote no phase. */
function withoutPhase(object: Field, byCounts: Health): Health {
  const status = object.get('status');
  const [invalid, progress] = [conditionOf(object, 'InvalidSpec'), conditionOf(object, 'Progressing')];
  if (invalid?.status === 'True') return conditionHealth('degraded', invalid, 'False');
  if (progress && /^(RolloutAborted|ProgressDeadlineExceeded)$/.test(progress.reason ?? '')) {
    return conditionHealth('degraded', progress);
  }
  if (object.get('spec', 'paused').isTrue || status.itemsAt('pauseConditions').length > 0) {
    return { state: 'suspended', reason: 'Paused' };
  }
  const serving = [
    status.get('blueGreen', 'activeSelector'),
    status.get('stableRS'),
    status.get('canary', 'stableRS'),
  ].find(({ string }) => string);
  const isPromoted = serving === undefined || serving.string === status.get('currentPodHash').string;
  if (!isPromoted) return { state: 'progressing', reason: byCounts.reason ?? 'Waiting for promotion' };
  // Old pods are kept for a while after a blue-green switch, and old controllers count no ready pods.
  const wanted = replicaCounts(object).wanted;
  const isServed = ['updatedReplicas', 'availableReplicas'].every((key) => (status.get(key).number ?? 0) >= wanted);
  return isServed && object.get('spec', 'strategy', 'blueGreen').exists ? { state: 'converged' } : byCounts;
}

const RUN_PHASES: Record<string, State> = {
  Successful: 'converged',
  Pending: 'progressing',
  Running: 'progressing',
  Failed: 'degraded',
  Error: 'degraded',
  Inconclusive: 'unknown',
};

function run(kind: string, shortName: string): KindDefinition {
  return vendorKind({
    key: `argoproj.io/${kind}`,
    category: 'workloads',
    shortNames: [shortName],
    health: (object) => {
      const health = phaseHealth(object.get('status', 'phase'), RUN_PHASES, object.get('status', 'message').string);
      return health ? { ...health, openEnded: true } : healthReconciled(object);
    },
    describe: (object) => object.get('status', 'phase').string,
  });
}

function describeStrategy(object: Field): string | undefined {
  const strategy = object.get('spec', 'strategy');
  const [step, steps] = [object.get('status', 'currentStepIndex').number, strategy.itemsAt('canary', 'steps').length];
  if (step !== undefined && step < steps) return `canary step ${step + 1} of ${steps}`;
  return strategy.get('blueGreen').exists ? 'blue-green' : 'canary';
}

export const ARGO_ROLLOUTS_KINDS: readonly KindDefinition[] = [
  vendorKind({
    ...REPLICATED,
    key: 'argoproj.io/Rollout',
    shortNames: ['ro'],
    relationships: [
      ...SPEC_TEMPLATE.relationships,
      {
        type: 'governs',
        to: [SERVICE],
        declaredBy: 'the stable, canary, active and preview Services of `spec.strategy`',
        declared: (object, { namespace }) =>
          SERVICE_FIELDS.flatMap((path) => named(object.get('spec', 'strategy', ...path), SERVICE, namespace)),
      },
      {
        type: 'uses',
        to: [DEPLOYMENT],
        declaredBy: '`spec.workloadRef`',
        declared: (object, { namespace }) => {
          const reference = object.get('spec', 'workloadRef');
          return reference.get('kind').string === 'Deployment'
            ? named(reference.get('name'), DEPLOYMENT, namespace)
            : [];
        },
      },
    ],
    health: (object) => unobserved(object) ?? staleWorkload(object) ?? healthOfRollout(object),
    healthInContext: (subject, ctx) => healthByPods(subject, ctx, currentPods(ctx)),
    describe: (object) => dotted(describeReplicas(object), describeStrategy(object)),
  }),
  run('AnalysisRun', 'ar'),
  run('Experiment', 'exp'),
  analysisTemplate('AnalysisTemplate', 'at', true),
  analysisTemplate('ClusterAnalysisTemplate', 'cat', false),
];

function analysisTemplate(kind: string, shortName: string, namespaced: boolean): KindDefinition {
  return {
    key: `argoproj.io/${kind}`,
    category: 'workloads',
    namespaced,
    shortNames: [shortName],
    describe: (object) => counted(object.itemsAt('spec', 'metrics').length, 'metric'),
  };
}
