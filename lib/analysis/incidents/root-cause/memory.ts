import { outages } from '@/lib/analysis/controllers/findings/outages';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import type { Topology } from '@/lib/store/topology';
import { routesTo, type Traced } from './failure';
import { ownCause } from './trace';
import { Tracer } from './tracer';

/** A finding's cause, which holds for as long as its namespace has that version. A Trace would keep its Reading alive. */
type Cause = { key: string; namespace: string; version?: number };
/** `routes` are compared at each reading, as they may be in another namespace. */
type Told<T> = { findings: readonly Finding[]; routes: ObjectId[]; told: T };
type Memory<T> = { causes: WeakMap<Finding, Cause>; groups: Map<string, Told<T>> };

/**
 * Makes a function that groups findings by root cause and tells each group. A group with a local cause is traced and told
 * again only when something in its namespace has changed.
 */
export function byRootCause<T>(
  tell: (db: ClusterView, tracer: Tracer, group: readonly [Traced, ...Traced[]]) => T,
): (db: ClusterView, findings: readonly Finding[]) => T[] {
  const memories = new WeakMap<Topology, Memory<T>>();
  return (db, findings) => {
    const isLocalOnly = db.once(outages).size === 0;
    const last = isLocalOnly ? memories.get(db.topology) : undefined;
    const causes = last?.causes ?? new WeakMap<Finding, Cause>();
    const tracer = new Tracer(db, findings);
    const traced = (finding: Finding): Traced => ({ finding, trace: tracer.traceFinding(finding) });
    const changed = new Set<string>();
    const causeOf = (finding: Finding): string => {
      const cause = causes.get(finding);
      if (cause && db.versionOf(cause.namespace) === cause.version) return cause.key;
      const trace = tracer.traceFinding(finding);
      const key = trace?.key ?? ownCause(finding);
      const namespace = parseId(finding.object).namespace ?? CLUSTER_SCOPE;
      if (trace?.isLocal) causes.set(finding, { key, namespace, version: db.versionOf(namespace) });
      changed.add(key);
      return key;
    };

    const groups = new Map<string, Told<T>>();
    for (const [key, group] of groupBy(findings, causeOf)) {
      const before = changed.has(key) ? undefined : last?.groups.get(key);
      const [first, ...rest] = group;
      const routes = routesTo(db, group);
      const isSame = before !== undefined && areSame(before.findings, group) && areSame(before.routes, routes);
      groups.set(
        key,
        isSame ? before : { findings: group, routes, told: tell(db, tracer, [traced(first), ...rest.map(traced)]) },
      );
    }
    if (isLocalOnly) memories.set(db.topology, { causes, groups });
    else memories.delete(db.topology);
    return [...groups.values()].map(({ told }) => told);
  };
}

function areSame<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((each, at) => each === b[at]);
}
