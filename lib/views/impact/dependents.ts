import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { EdgeType } from '@/lib/k8s/edge-types';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Folds } from '@/lib/store/computed-edges';
import { roleOf, workloadsAbove } from '@/lib/store/family';
import type { Fate } from './collection';
import type { Dependency } from './effect-of';
import type { Effect } from './effects';

/** An object usually depends on what it refers to. For these edge types, the target depends on the referring object. */
const RULING = new Set<EdgeType>(['owns', 'deploys', 'governs', 'allows', 'grants', 'defines', 'scales', 'monitors']);
/** For these edge types the dependency is mutual: an autoscaler needs its target as well. */
const MUTUAL = new Set<EdgeType>(['scales', 'grants', 'monitors']);
/** After these effects the dependent works as before, so the walk stops there. */
const HARMLESS = new Set<Effect>([
  'dormant',
  'unmounted',
  'optional',
  'still-named',
  'fewer-backends',
  'template-kept',
  'redefined',
  'redeployed',
]);

/** Peers that very many policies share are listed only for the first policy. `folds` records which were listed. */
function dependenciesOn(db: ClusterView, through: ObjectId, folds: Folds): Dependency[] {
  const isNaming = (type: EdgeType): boolean => !RULING.has(type) || MUTUAL.has(type);
  const naming = db.incoming(through, isNaming).filter(({ type }) => isNaming(type));
  const met: Folds = new Map();
  const ruled = db
    .outgoing(through, met)
    .filter(({ type }) => RULING.has(type))
    .flatMap((edge) => (folds.has(edge.to) ? [] : (met.get(edge.to)?.members.map((to) => ({ ...edge, to })) ?? edge)));
  for (const [id, set] of met) folds.set(id, set);
  return [
    ...naming.map((edge) => ({ id: edge.from, through, edge })),
    ...ruled.map((edge) => ({ id: edge.to, through, edge })),
  ].filter(({ id }) => roleOf(db.topology, id) !== 'bookkeeping');
}

/**
 * Whether a failure propagates along a dependency. A restarting Deployment does not affect its autoscaler or policies.
 */
function carriesTrouble({ id, edge }: Dependency): boolean {
  return !RULING.has(edge.type) || (edge.type === 'grants' && edge.to === id);
}

/** The objects outside `origins` that depend on one inside, once for each field and effect. */
export function directDependents(
  db: ClusterView,
  origins: ReadonlySet<ObjectId>,
  effectsOf: (dependency: Dependency) => Effect[],
): Fate[] {
  const folds: Folds = new Map();
  return [...origins]
    .flatMap((origin) => dependenciesOn(db, origin, folds))
    .filter(({ id }) => !origins.has(id))
    .flatMap((dependency) => {
      const isDormant = db.topology.get(dependency.id)?.facts.dormant && !RULING.has(dependency.edge.type);
      return (isDormant ? ['dormant' as const] : effectsOf(dependency)).map((effect) => ({ ...dependency, effect }));
    });
}

/** The transitive dependents, each by its shortest path. Inferred edges are used only where no declared path exists. */
export function indirectDependents(db: ClusterView, origins: ReadonlySet<ObjectId>, direct: readonly Fate[]): Fate[] {
  const { topology } = db;
  const known = new Set([...origins, ...direct.map(({ id }) => id)]);
  const found: Fate[] = [];
  const walked = new Set(origins);
  const folds: Folds = new Map();
  const guesses: Dependency[] = [];
  const facts: Dependency[] = [];
  const walk = (id: ObjectId): void => {
    // Whatever needs a workload, as an IngressClass needs its controller, also needs that workload's pods.
    for (const member of [id, ...workloadsAbove(topology, id)]) {
      if (walked.has(member)) continue;
      walked.add(member);
      for (const next of dependenciesOn(db, member, folds).filter(carriesTrouble)) {
        (next.edge.inferred ? guesses : facts).push({ ...next, through: id });
      }
    }
  };
  const reach = (dependency: Dependency): void => {
    if (topology.get(dependency.id)?.facts.dormant) return;
    if (!known.has(dependency.id)) found.push({ ...dependency, effect: 'downstream' });
    known.add(dependency.id);
    walk(dependency.id);
  };
  for (const { edge, ...fate } of direct) {
    if (edge === undefined || HARMLESS.has(fate.effect)) continue;
    if (edge.type === 'owns' || carriesTrouble({ ...fate, edge }))
      (edge.inferred ? guesses : facts).push({ ...fate, edge });
  }
  for (let [fact, guess] = [0, 0]; fact < facts.length || guess < guesses.length;) {
    const next = fact < facts.length ? facts[fact++] : guesses[guess++];
    if (next) reach(next);
  }
  return found;
}
