import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { EDGE_TYPES } from '@/lib/k8s/edge-types';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { printable } from '@/lib/k8s/printable';
import { counted } from '@/lib/k8s/text';
import { showsState } from '@/lib/k8s/vocabulary';
import type { Edge } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { containerRows } from '@/lib/kinds/workloads/pod/pod';
import { roleOf, runsPods, workloadsAbove } from '@/lib/store/family';

type Branch = { text: string; children: Branch[] };

/** An object with its owners, what it owns, what it uses and what uses it, as text that is safe for a terminal. */
export function treeText(db: ClusterView, subject: Summary): string {
  const { topology } = db;
  const family = new Set([subject.id, ...topology.descendants(subject).map(({ id }) => id)]);
  const running = [...family].filter((id) => id === subject.id || !topology.get(id)?.facts.dormant);

  const describe = (id: ObjectId): string => {
    const { kind, namespace, name, presence, state, reason, summary } = db.node(id);
    const place = namespace !== null && (id === subject.id || namespace !== subject.namespace) ? `${namespace}/` : '';
    const word = showsState({ presence, state }) ? state : presence;
    const status = word === 'static' ? '' : `  [${reason === undefined ? word : `${word}: ${reason}`}]`;
    return `${kind} ${place}${name}${status}${summary === undefined || summary === reason ? '' : `  ${summary}`}`;
  };

  /** Owners may be circular, so an object is opened only once. */
  const lineage = (id: ObjectId, next: (id: ObjectId) => ObjectId[], seen = new Set([id])): Branch[] =>
    next(id).map((other) => ({
      text: describe(other),
      children: seen.has(other) ? [] : lineage(other, next, seen.add(other)),
    }));

  /** The ends of the members' edges, with pods folded into workloads. Chains of use and of routes are followed. */
  const related = (members: ObjectId[], side: 'outgoing' | 'incoming', seen = new Set(family)): Branch[] => {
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
        const remarks = [
          pods > 0 && counted(pods, 'pod'),
          group.every(({ inferred }) => inferred) && 'inferred',
        ].filter(Boolean);
        const leadsOn =
          side === 'outgoing'
            ? edgeFamily === 'use' && type !== 'runs-on'
            : edgeFamily === 'use' || edgeFamily === 'traffic';
        const isOpened = leadsOn && !seen.has(other) && !runsPods(topology, other);
        return {
          text: `${(side === 'outgoing' ? forward : backward).toLowerCase()} ${describe(other)}${remarks.length > 0 ? `  (${remarks.join(', ')})` : ''}`,
          children: isOpened ? related([other], side, seen.add(other)) : [],
        };
      }),
    );
  };

  const ownersOf = (id: ObjectId): ObjectId[] =>
    topology.incoming(id).flatMap(({ type, from }) => (type === 'owns' ? [from] : []));
  const sections = [
    { text: 'Owners', children: lineage(subject.id, ownersOf) },
    { text: 'Dependents', children: lineage(subject.id, (id) => topology.dependents(id).map((owned) => owned.id)) },
    { text: 'Containers', children: subject.kindKey === POD ? containersOf(db, subject) : [] },
    { text: 'Uses', children: related(running, 'outgoing') },
    { text: 'Used by', children: related(running, 'incoming') },
  ];
  const lines = [describe(subject.id), ...draw(sections.filter(({ children }) => children.length > 0))];
  return lines.map(printable).join('\n');
}

function containersOf(db: ClusterView, pod: Summary): Branch[] {
  return containerRows(db.context(pod).body(pod.id)).map(({ label, value, state = 'unknown' }) => ({
    text: `${label}  [${state}]  ${value}`.trimEnd(),
    children: [],
  }));
}

function draw(branches: readonly Branch[], indent = ''): string[] {
  return branches.flatMap(({ text, children }, index) => {
    const isLast = index === branches.length - 1;
    return [`${indent}${isLast ? '└─' : '├─'} ${text}`, ...draw(children, `${indent}${isLast ? '   ' : '│  '}`)];
  });
}
