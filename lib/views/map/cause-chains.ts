import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents } from '@/lib/analysis/incidents/findings';
import type { Incident } from '@/lib/analysis/incidents/incident';
import { MultiMap, unique } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Edge } from '@/lib/k8s/wire';
import { query } from '@/lib/query/query';
import { runsPods } from '@/lib/store/family';
import type { Link } from './map-view';

/** The incidents that each object has a part in, as a symptom, a step or the culprit. */
const incidentsByObject = query((db: ClusterView): MultiMap<ObjectId, Incident> => {
  const index = new MultiMap<ObjectId, Incident>();
  for (const incident of incidents(db)) {
    if (incident.severity === 'info') continue;
    for (const id of [...incident.chain, ...incident.findings.map(({ object }) => object)]) index.add(id, incident);
  }
  return index;
});

/**
 * Builds a test for whether an edge joins two parts of one incident. Merely calling a broken Service does not count.
 */
export function causeEdges(db: ClusterView): (edge: Edge) => boolean {
  return ({ from, to, inferred }) => {
    const index = incidentsByObject(db);
    return !inferred && index.has(from) && [...index.get(from)].some((incident) => index.get(to).has(incident));
  };
}

/** The objects between these and their root causes, which are drawn even beyond the map's usual depth. */
export function wayToCauses(db: ClusterView, ids: ReadonlySet<ObjectId>): { objects: ObjectId[]; edges: Edge[] } {
  const index = incidentsByObject(db);
  const isHere = (id: ObjectId): boolean => ids.has(id);
  const suffersHere = ({ findings }: Incident): boolean => findings.some(({ object }) => isHere(object));
  // If the chain starts at another workload, leave out that workload and its pods, which only share the symptom.
  const steps = [...new Set([...ids].flatMap((id) => [...index.get(id)]))]
    .filter(suffersHere)
    .flatMap(({ chain }) =>
      chain.filter((id, at) => isHere(chain[0] ?? '') || at === chain.length - 1 || !runsPods(db.topology, id)),
    );
  const objects = unique(steps).filter((id) => !isHere(id));
  const isKept = (id: ObjectId): boolean => isHere(id) || objects.includes(id);
  const edges = objects.flatMap((id) => [...db.incoming(id), ...db.outgoing(id)]);
  return { objects, edges: edges.filter(({ from, to }) => isKept(from) && isKept(to)) };
}

/** Adds inferred lines to causes that no field refers to, such as a quota, webhook or operator. */
export function linksByRule(db: ClusterView, focus: ObjectId, cardOf: (id: ObjectId) => string | undefined): Link[] {
  const hasEdge = (one: ObjectId, other: ObjectId): boolean => db.outgoing(one).some(({ to }) => to === other);
  return [...incidentsByObject(db).get(focus)].flatMap(({ chain }) =>
    chain.flatMap((step, at): Link[] => {
      const next = chain[at + 1];
      if (next === undefined) return [];
      const [from, to] = [cardOf(step), cardOf(next)];
      if (from === undefined || to === undefined || from === to) return [];
      if (hasEdge(step, next) || hasEdge(next, step)) return [];
      return [{ key: `${from} > ${to}`, from, to, type: 'uses', inferred: true, cause: true, count: 0, evidence: [] }];
    }),
  );
}
