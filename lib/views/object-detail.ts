import { chainOfControl, type ChainOfControl } from '@/lib/analysis/controllers/chain';
import type { DriftReport } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents } from '@/lib/analysis/incidents/findings';
import { releaseAbove } from '@/lib/analysis/releases/membership';
import { groupBy } from '@/lib/k8s/collections';
import { EDGE_TYPES, type EdgeType } from '@/lib/k8s/edge-types';
import type { ObjectEvent } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { isOfKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { EVENT, POD } from '@/lib/k8s/kind-keys';
import type { Edge, Finding, Node } from '@/lib/k8s/wire';
import type { DetailSection, Summary } from '@/lib/kinds/definition';
import { LABEL_SELECTOR } from '@/lib/kinds/networking/keys';
import { runsPods } from '@/lib/store/family';
import { comparisonsOf, type StatusComparison } from './comparisons';
import { descriptionsOf, type Descriptions } from './descriptions';
import { decidedReport } from './drift/decided-report';
import { incidentEntry, type IncidentEntry } from './incident-entry';

const MOST_PER_RELATION = 50;
const MOST_EVENTS = 100;
/** A workload's events include those of what it owns, but not of thousands of pods. */
const MOST_EVENT_SOURCES = 200;

export type Relation = {
  type: EdgeType;
  direction: 'outgoing' | 'incoming';
  /** How many objects there are. `items` holds the worst and most relevant of them. */
  total: number;
  items: { node: Node; edges: Edge[] }[];
};

/** All that is known about one object. One that is only referred to has no `object`. */
export type ObjectDetail = {
  node: Node;
  /** The longer explanation of the state, or of why the object is unseen. */
  detail?: string;
  object: Json;
  comparisons: StatusComparison[];
  descriptions: Descriptions;
  sections: DetailSection[];
  incidents: IncidentEntry[];
  findings: Finding[];
  relations: Relation[];
  drift?: DriftReport;
  chain?: ChainOfControl;
  /** The release that deploys the object or one of its owners. */
  release?: Node;
  events: ObjectEvent[];
  /** False when Events cannot be listed, so that an empty list proves nothing. */
  eventsSeen: boolean;
};

/** Undefined for an id that neither exists nor is referred to, declared or in a finding. */
export function objectDetail(db: ClusterView, id: ObjectId): ObjectDetail | undefined {
  const { topology } = db;
  const summary = topology.get(id);
  const relations = relationsOf(db, id);
  const drift = decidedReport(db, id);
  const isSpokenOf =
    drift !== undefined || db.implied(id) !== undefined || relations.length > 0 || db.findingsOf(id).length > 0;
  if (summary === undefined && !isSpokenOf && !isOfKind(id, LABEL_SELECTOR)) return undefined;
  const node = db.node(id);
  const object = topology.body(id) ?? null;
  const involved = incidents(db).filter(
    ({ culprit, findings }) => culprit === id || findings.some(({ object }) => object === id),
  );
  const above = releaseAbove(topology, id);
  const comparisons = comparisonsOf(new Field(object), node.gaps ?? []);
  const shownFields = [
    ...comparisons.flatMap(({ specField, statusField }) => [specField, statusField]),
    ...(drift ? [...drift.fields, ...drift.shown, ...drift.ignored] : []).flatMap(({ field }) => field ?? []),
  ];
  return {
    node,
    detail: node.presence === 'unseen' ? whyUnseen(db, id) : db.health(id).detail,
    object,
    comparisons,
    descriptions: descriptionsOf(db, id, object, shownFields),
    sections: summary ? (topology.definition(summary.kindKey).details?.(summary, db.context(summary)) ?? []) : [],
    incidents: involved.map((incident) => incidentEntry(db, incident)),
    findings: involved.flatMap(({ findings }) => findings.filter(({ object }) => object === id)),
    relations,
    drift,
    chain: chainOfControl(db, id),
    release: above === undefined ? undefined : db.node(above),
    events: summary ? eventsOf(db, summary) : [],
    eventsSeen: topology.covers(EVENT, node.namespace),
  };
}

function whyUnseen({ topology }: ClusterView, id: ObjectId): string {
  const { kind, kindKey, namespace } = parseId(id);
  switch (topology.coverageOf(kindKey, namespace)?.status) {
    case 'forbidden':
      return `These credentials may not list the kind ${kind} here, so it may or may not exist.`;
    case 'syncing':
      return `The kind ${kind} is still being listed.`;
    case 'stale':
      return `The watch of the kind ${kind} is broken, so it may have been created since.`;
    case 'synced':
      return 'It was named or deleted a moment ago, and may yet arrive.';
    default:
      return `This source has no full list of the kind ${kind} here, so it may or may not exist.`;
  }
}

function relationsOf(db: ClusterView, id: ObjectId): Relation[] {
  const sides = [
    { direction: 'incoming', byType: groupBy(db.incoming(id), ({ type }) => type), end: 'from' },
    { direction: 'outgoing', byType: groupBy(db.outgoing(id), ({ type }) => type), end: 'to' },
  ] as const;
  // Top-level objects come before their many pods, and dormant objects come last. Within each group, failing ones come
  // first.
  const rank = (other: ObjectId): number => {
    const summary = db.topology.get(other);
    if (summary?.facts.dormant) return 5;
    if (summary?.owners.length === 0) return db.isDegraded(other) ? 0 : 1;
    if (summary === undefined || db.isDegraded(other)) return 2;
    return summary.kindKey === POD ? 4 : 3;
  };
  return (Object.keys(EDGE_TYPES) as EdgeType[]).flatMap((type) =>
    sides.flatMap(({ direction, byType, end }) => {
      const others = [...groupBy(byType.get(type) ?? [], (edge) => edge[end])];
      const items = others
        .map(([other, edges]) => ({ other, edges, order: rank(other) }))
        .sort((a, b) => a.order - b.order)
        .slice(0, MOST_PER_RELATION)
        .map(({ other, edges }) => ({ node: db.node(other), edges }));
      return items.length === 0 ? [] : [{ type, direction, total: others.length, items }];
    }),
  );
}

function eventsOf(db: ClusterView, summary: Summary): ObjectEvent[] {
  const { topology } = db;
  const owned = runsPods(topology, summary.id) ? topology.descendants(summary) : [];
  const byFailing = groupBy(owned, ({ id }) => db.isDegraded(id));
  return [summary, ...[...(byFailing.get(true) ?? []), ...(byFailing.get(false) ?? [])].slice(0, MOST_EVENT_SOURCES)]
    .flatMap((source) => topology.events(source))
    .sort((a, b) => b.lastSeen - a.lastSeen)
    .slice(0, MOST_EVENTS);
}
