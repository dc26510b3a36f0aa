// The pods that each workload would get at its next start.
import type { ClusterView, Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { hasTemplate, namespacesIn, podIn } from '@/lib/analysis/posture/workloads';
import { Field } from '@/lib/k8s/field';
import type { ObjectId } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { CRON_JOB, DAEMON_SET, JOB, LIMIT_RANGE, NODE, POD } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';

/** `pod` has the `metadata` and `spec` of a pod, with the requests and limits that admission fills in. */
export type NextPods = { id: ObjectId; kindKey: Summary['kindKey']; count: number; pod: JsonObject };

const nextPodsIn = query((db: ClusterView, namespace: string): NextPods[] => {
  const { topology } = db.wiring;
  return topology
    .everythingIn(namespace)
    .filter((each) => (each.kindKey === POD ? each.owners.length === 0 : hasTemplate(topology, each)))
    .filter((each) => !topology.owners(each).some((owner) => hasTemplate(topology, owner)))
    .flatMap(({ id }) => nextPodsOf(db, id) ?? []);
});

/** Undefined for a workload that wants no pods, or has finished. */
const nextPodsOf = query((db: ClusterView, id: ObjectId): NextPods | undefined => {
  const summary = db.topology.get(id);
  if (summary === undefined || summary.facts.dormant || summary.facts.wantsNoPods) return undefined;
  const object = new Field(db.topology.body(id));
  const template = podIn(object, summary);
  const limits = containerLimitsIn(db, summary.namespace ?? '');
  const filled = (list: string): Json[] => template.itemsAt('spec', list).map((each) => withDefaults(each, limits));
  const spec = {
    ...recordOf(template.get('spec')),
    containers: filled('containers'),
    initContainers: filled('initContainers'),
  };
  return {
    id,
    kindKey: summary.kindKey,
    count: countOf(db, summary, object),
    pod: { metadata: template.get('metadata').value, spec },
  };
});

/** Defines a rule over the pods that workloads would start next. Its findings are cached by namespace. */
export function aboutNextPods(
  rule: Pick<Rule, 'id' | 'title' | 'summary' | 'help'>,
  judge: (db: ClusterView, pods: readonly NextPods[], namespace: string) => Observation[],
): Rule {
  const cached = query((db: ClusterView, namespace: string) => judge(db, nextPodsIn(db, namespace), namespace));
  return {
    ...rule,
    severity: 'warning',
    level: 'preview',
    find: (db, focus) => namespacesIn(db, focus).flatMap((name) => cached(db, name)),
  };
}

function countOf({ topology }: ClusterView, { kindKey }: Summary, object: Field): number {
  if (kindKey === DAEMON_SET)
    return object.get('status', 'desiredNumberScheduled').number ?? topology.list(NODE, null).length;
  const job = kindKey === CRON_JOB ? object.get('spec', 'jobTemplate') : kindKey === JOB ? object : undefined;
  return (job ? job.get('spec', 'parallelism') : object.get('spec', 'replicas')).number ?? 1;
}

const containerLimitsIn = query(({ topology }: ClusterView, namespace: string): Json[] =>
  topology
    .list(LIMIT_RANGE, namespace)
    .flatMap(({ id }) => new Field(topology.body(id)).itemsAt('spec', 'limits'))
    .flatMap((item) => (item.get('type').string === 'Container' ? [recordOf(item)] : [])),
);

/** A request defaults to the container's own limit. A LimitRange's own defaults fall back on its maximum and minimum. */
function withDefaults(container: Field, ranges: readonly Json[]): JsonObject {
  const stated = (...keys: string[]): JsonObject =>
    Object.assign(
      {},
      ...ranges.toReversed().flatMap((range) => keys.map((key) => recordOf(new Field(range).get(key)))),
    ) as JsonObject;
  const [requests, limits] = [
    recordOf(container.get('resources', 'requests')),
    recordOf(container.get('resources', 'limits')),
  ];
  return {
    ...recordOf(container),
    resources: {
      limits: { ...stated('max', 'default'), ...limits },
      requests: { ...stated('min', 'max', 'default', 'defaultRequest'), ...limits, ...requests },
    },
  };
}

function recordOf({ value }: Field): JsonObject {
  return isRecord(value) ? value : {};
}
