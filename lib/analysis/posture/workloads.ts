import type { ClusterView, Focus } from '@/lib/analysis/health/cluster-view';
import { isSystemNamespace } from '@/lib/analysis/rbac/kubernetes-own';
import { getOrCreate, groupBy } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, parseId, type ObjectId } from '@/lib/k8s/identity';
import { CRON_JOB, POD } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';
import { ancestorsOf, roleOf } from '@/lib/store/family';
import type { Topology } from '@/lib/store/topology';

/** A top-level workload with its unfinished pods. A bare pod is its own `top`. */
export type Workload = { top: Summary; pods: Summary[] };

/** The namespaces that hold something and were asked for. */
export function namespacesIn(db: ClusterView, { namespaces, includeSystem }: Focus): string[] {
  return [...db.counts.keys()]
    .filter((name) => name !== CLUSTER_SCOPE && (namespaces.length === 0 || namespaces.includes(name)))
    .filter((name) => includeSystem || !isSystemNamespace(name))
    .sort();
}

export function hasTemplate(topology: Topology, summary: Summary): boolean {
  return summary.facts.templateLabels !== undefined && roleOf(topology, summary.id) === 'workload';
}

/** The part of an object with a pod's `metadata` and `spec`: a workload's template, or the pod itself. */
export function podIn(object: Field, { kindKey }: Pick<Summary, 'kindKey'>): Field {
  if (kindKey === POD) return object;
  return object.get('spec', ...(kindKey === CRON_JOB ? ['jobTemplate', 'spec'] : []), 'template');
}

/** Turns pod-relative paths, such as `spec.dnsPolicy`, into paths in this pod or workload. */
export function podFields(id: ObjectId, ...paths: string[]): string[] {
  const pod = podIn(new Field(undefined), parseId(id));
  return paths.map((path) => pod.get(...path.split('.')).path);
}

/** The highest workload above a pod or workload, or else the object itself. */
export function workloadOf(topology: Topology, summary: Summary): Summary {
  return ancestorsOf(topology, summary).findLast((each) => hasTemplate(topology, each)) ?? summary;
}

/** Siblings share one `owners` array, so their workload is looked up once. */
export function groupByWorkload(topology: Topology, members: readonly Summary[]): Map<Summary, Summary[]> {
  const above = new Map<Summary['owners'], Summary>();
  return groupBy(members, (member) => {
    const workload = above.get(member.owners) ?? workloadOf(topology, member);
    if (workload !== member) above.set(member.owners, workload);
    return workload;
  });
}

export const workloadsIn = query(findWorkloads);

function findWorkloads(db: ClusterView, namespace: string): Workload[] {
  const { topology } = db;
  const workloads = new Map<ObjectId, Workload>();
  const entryOf = (top: Summary): Workload => getOrCreate(workloads, top.id, () => ({ top, pods: [] }));

  for (const kind of db.countsIn(namespace)?.keys() ?? []) {
    // A kind without a role may be a custom one with a template.
    if ((topology.definition(kind).role ?? 'workload') !== 'workload') continue;
    for (const summary of topology.list(kind, namespace)) {
      if (!summary.facts.dormant && hasTemplate(topology, summary)) entryOf(workloadOf(topology, summary));
    }
  }
  const pods = topology.list(POD, namespace).filter(({ facts }) => !facts.dormant);
  // Siblings have the same ancestors, which are looked up once.
  for (const siblings of groupBy(pods, ({ owners }) => owners.map((each) => each.uid ?? each.name).join()).values()) {
    const top = workloadOf(topology, siblings[0]);
    for (const pod of siblings) entryOf(top === siblings[0] ? pod : top).pods.push(pod);
  }
  return [...workloads.values()];
}
