import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { EDGE_TYPES, type EdgeType } from '@/lib/k8s/edge-types';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import type { State } from '@/lib/k8s/vocabulary';
import type { Edge, Node } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { containerRows } from '@/lib/kinds/workloads/pod/pod';
import { roleOf, runsPods, workloadsAbove } from '@/lib/store/family';

export type TreeBranch = {
  node: Node;
  /** Under `uses` and `usedBy`: the edge in words, as "selected by", and its type. */
  relation?: string;
  type?: EdgeType;
  /** How many pods are folded into this workload. */
  pods?: number;
  inferred?: true;
  children: TreeBranch[];
};

/** An object with its owners, what it owns, what it uses and what uses it. */
export type Tree = Record<'owners' | 'dependents' | 'uses' | 'usedBy', TreeBranch[]> & {
  node: Node;
  containers: { name: string; state: State; summary: string }[];
};

export function tree(db: ClusterView, root: ObjectId): Tree {
  const { topology } = db;
  const subject = topology.get(root);
  const family = new Set([root, ...(subject ? topology.descendants(subject) : []).map(({ id }) => id)]);
  const running = [...family].filter((id) => id === root || !topology.get(id)?.facts.dormant);

  /** Owner references may form a cycle, so each object is expanded only once. */
  const lineage = (id: ObjectId, next: (id: ObjectId) => ObjectId[], seen = new Set([id])): TreeBranch[] =>
    next(id).map((other) => ({
      node: db.node(other),
      children: seen.has(other) ? [] : lineage(other, next, seen.add(other)),
    }));

  /** The ends of the members' edges, with pods folded into workloads. Chains of use and of routes are followed. */
  const related = (members: ObjectId[], side: 'outgoing' | 'incoming', seen = new Set(family)): TreeBranch[] => {
    const endOf = (edge: Edge): ObjectId => (side === 'outgoing' ? edge.to : edge.from);
    const holderOf = (edge: Edge): ObjectId => workloadsAbove(topology, endOf(edge)).at(-1) ?? endOf(edge);
    const edges = members
      .flatMap((id) => db[side](id))
      .filter(
        (edge) => edge.type !== 'owns' && !family.has(endOf(edge)) && roleOf(topology, endOf(edge)) !== 'bookkeeping',
      );
    return Object.entries(EDGE_TYPES).flatMap(([type, { family: edgeFamily, forward, backward }]) =>
      [
        ...groupBy(
          edges.filter((edge) => edge.type === type),
          holderOf,
        ),
      ].map(([other, group]) => {
        const pods = unique(group.map(endOf)).filter((id) => id !== other && parseId(id).kindKey === POD).length;
        const leadsOn =
          side === 'outgoing'
            ? edgeFamily === 'use' && type !== 'runs-on'
            : edgeFamily === 'use' || edgeFamily === 'traffic';
        const isOpened = leadsOn && !seen.has(other) && !runsPods(topology, other);
        return {
          node: db.node(other),
          relation: (side === 'outgoing' ? forward : backward).toLowerCase(),
          type: type as EdgeType,
          ...(pods > 0 && { pods }),
          ...(group.every(({ inferred }) => inferred) && { inferred: true as const }),
          children: isOpened ? related([other], side, seen.add(other)) : [],
        };
      }),
    );
  };

  const ownersOf = (id: ObjectId): ObjectId[] =>
    topology.incoming(id).flatMap(({ type, from }) => (type === 'owns' ? [from] : []));
  return {
    node: db.node(root),
    owners: lineage(root, ownersOf),
    dependents: lineage(root, (owner) => topology.dependents(owner).map((owned) => owned.id)),
    containers: subject?.kindKey === POD ? containersOf(db, subject) : [],
    uses: related(running, 'outgoing'),
    usedBy: related(running, 'incoming'),
  };
}

function containersOf(db: ClusterView, pod: Summary): Tree['containers'] {
  return containerRows(db.context(pod).body(pod.id)).map(({ label, value, state = 'unknown' }) => ({
    name: label,
    state,
    summary: value,
  }));
}
