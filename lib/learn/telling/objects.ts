// What the built-in walkthroughs ask of the graph.
import { directoryOf } from '@/lib/analysis/controllers/directory';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import type { EdgeType } from '@/lib/k8s/edge-types';
import { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { CRD, CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, POD, SERVICE, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { totalOf } from '@/lib/k8s/state-counts';
import type { NamedTarget, Summary } from '@/lib/kinds/definition';
import { isRunningPod } from '@/lib/kinds/targets';
import { topOf } from '@/lib/store/family';
import { templateEdges } from '@/lib/views/map/workload-groups';

const ROLLOUT = 'argoproj.io/Rollout';
export const WORKLOADS: readonly KindKey[] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, ROLLOUT, CRON_JOB, JOB];
/** This Service leads to the API server, not to anything that runs in its namespace. */
export const API_SERVER_SERVICE = objectId(SERVICE, 'default', 'kubernetes');

const ADD_ON = /^((gateway\.networking|snapshot\.storage)\.k8s\.io|networking\.istio\.io|monitoring\.coreos\.com)\//;
/** Enough pods to highlight their card, however many replicas there are. */
const MOST_PODS_LIT = 12;

export function bodyOf({ topology }: ClusterView, id: ObjectId): Field {
  return new Field(topology.body(id));
}

/** How many the viewer can see, in one namespace or in all. */
export function countOf({ counts, totals }: ClusterView, kind: KindKey, namespace?: string): number {
  return totalOf((namespace === undefined ? totals.byKind : counts.get(namespace))?.get(kind) ?? {});
}

/** Whether finding none of a kind proves that there is none. An add-on's kind cannot exist without its CRD. */
export function canSee({ topology }: ClusterView, kind: KindKey, namespace: string | null): boolean {
  if (topology.covers(kind, namespace)) return true;
  return ADD_ON.test(kind) && topology.covers(CRD, null) && !directoryOf(topology).definitions.has(kind);
}

/** The targets of an object's references of one edge type, limited to `kinds` if any are given. */
export function namedBy({ references }: Summary, type: EdgeType, ...kinds: KindKey[]): NamedTarget[] {
  return references.flatMap((reference) => {
    if (reference.type !== type || !('id' in reference)) return [];
    return kinds.length === 0 || kinds.some((kind) => isOfKind(reference.id, kind)) ? [reference] : [];
  });
}

/** The first mount path of a `mounts` reference, which is at the start of its note. */
export function mountPathOf({ note = '' }: NamedTarget): string | undefined {
  return /^\/[^\s,]*/.exec(note)?.[0];
}

export function idsOf(objects: readonly { id: ObjectId }[]): ObjectId[] {
  return unique(objects.map(({ id }) => id));
}

/** The workload's pods that have not finished. */
export function podsOf({ topology }: ClusterView, workload: Summary): Summary[] {
  return [workload, ...topology.descendants(workload)].filter(isRunningPod);
}

export function somePods(pods: readonly Summary[]): ObjectId[] {
  return idsOf(pods.slice(0, MOST_PODS_LIT));
}

/** The top-level controller of each object. */
export function topsOf({ topology }: ClusterView, objects: readonly Summary[]): Summary[] {
  // Siblings share one `owners` array, so only one of them is looked up.
  const siblings = new Map(objects.map((each) => [each.owners.length > 0 ? each.owners : each, each]));
  return unique([...siblings.values()].map((each) => topOf(topology, each)));
}

/** Includes finished pods. */
export function podsSelectedBy({ topology }: ClusterView, { references }: Summary): Summary[] {
  return references.flatMap((each) => ('selector' in each && each.kind === POD ? topology.targets(each) : []));
}

/** The pods that a Service or policy selects, and their workloads; without pods, those whose pods it would select. */
export function selectedBy(db: ClusterView, holder: Summary): { pods: Summary[]; workloads: Summary[] } {
  const { topology } = db;
  const pods = podsSelectedBy(db, holder).filter(({ facts }) => !facts.dormant);
  if (pods.length > 0) return { pods, workloads: topsOf(db, pods) };
  const nearby = WORKLOADS.flatMap((kind) => topology.list(kind, holder.namespace));
  const idle = templateEdges(topology, [holder, ...nearby]).flatMap(({ to }) => topology.get(to) ?? []);
  return { pods, workloads: unique(idle) };
}
