import { chainOfControl, type ChainOfControl } from '@/lib/controllers/chain';
import { incidents } from '@/lib/convergence/findings';
import { driftReport, type DriftReport } from '@/lib/drift/report';
import type { ObjectEvent } from '@/lib/graph/event-log';
import { runsPods } from '@/lib/graph/family';
import type { Reading } from '@/lib/graph/reading';
import type { DetailSection, Summary } from '@/lib/kinds/definition';
import { EVENT, POD } from '@/lib/kinds/keys';
import { groupBy } from '@/lib/model/collections';
import { EDGE_TYPES, type EdgeType } from '@/lib/model/edge-types';
import { Field } from '@/lib/model/field';
import { parseId, type ObjectId } from '@/lib/model/identity';
import type { Json } from '@/lib/model/json';
import type { Edge, Finding, Node } from '@/lib/model/wire';
import { comparisonsOf, type StatusComparison } from './comparisons';
import { descriptionsOf, type Descriptions } from './descriptions';
import { incidentEntry, type IncidentEntry } from './incident-entry';

const MOST_PER_RELATION = 50;
const MOST_EVENTS = 100;
/** A workload's events include those of what it owns, but not of thousands of pods. */
const MOST_EVENT_SOURCES = 200;

export type Relation = {
  type: EdgeType;
  direction: 'outgoing' | 'incoming';
  /** How many objects there are; `items` holds the worst and most telling of them. */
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
  events: ObjectEvent[];
  /** False when Events cannot be listed there, so that having none says nothing. */
  eventsSeen: boolean;
};

/** Undefined for an id that neither exists nor is referred to, declared or in a finding. */
export function objectDetail(reading: Reading, id: ObjectId): ObjectDetail | undefined {
  const { topology } = reading;
  const summary = topology.get(id);
  const relations = relationsOf(reading, id);
  const drift = driftReport(reading, id);
  const isSpokenOf = drift !== undefined || relations.length > 0 || reading.findingsOf(id).length > 0;
  if (summary === undefined && !isSpokenOf) return undefined;
  const node = reading.node(id);
  const object = topology.body(id) ?? null;
  const involved = reading
    .once(incidents)
    .filter(({ culprit, findings }) => culprit === id || findings.some(({ object }) => object === id));
  const comparisons = comparisonsOf(new Field(object), node.gaps ?? []);
  const shownFields = [
    ...comparisons.flatMap(({ specField, statusField }) => [specField, statusField]),
    ...(drift ? [...drift.fields, ...drift.shown, ...drift.ignored] : []).flatMap(({ field }) => field ?? []),
  ];
  return {
    node,
    detail: node.presence === 'unseen' ? whyUnseen(reading, id) : reading.verdict(id).detail,
    object,
    comparisons,
    descriptions: descriptionsOf(reading, id, object, shownFields),
    sections: summary ? (topology.definition(summary.kindKey).details?.(summary, reading.around(summary)) ?? []) : [],
    incidents: involved.map((incident) => incidentEntry(reading, incident)),
    findings: involved.flatMap(({ findings }) => findings.filter(({ object }) => object === id)),
    relations,
    drift,
    chain: chainOfControl(reading, id),
    events: summary ? eventsOf(reading, summary) : [],
    eventsSeen: topology.covers(EVENT, node.namespace),
  };
}

function whyUnseen({ topology }: Reading, id: ObjectId): string {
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

function relationsOf(reading: Reading, id: ObjectId): Relation[] {
  const sides = [
    { direction: 'incoming', byType: groupBy(reading.incoming(id), ({ type }) => type), end: 'from' },
    { direction: 'outgoing', byType: groupBy(reading.outgoing(id), ({ type }) => type), end: 'to' },
  ] as const;
  // What has no owner comes before its many pods, and what no longer runs comes last. In each part, trouble leads.
  const rank = (other: ObjectId): number => {
    const summary = reading.topology.get(other);
    if (summary?.facts.dormant) return 5;
    if (summary?.owners.length === 0) return reading.isDegraded(other) ? 0 : 1;
    if (summary === undefined || reading.isDegraded(other)) return 2;
    return summary.kindKey === POD ? 4 : 3;
  };
  return (Object.keys(EDGE_TYPES) as EdgeType[]).flatMap((type) =>
    sides.flatMap(({ direction, byType, end }) => {
      const others = [...groupBy(byType.get(type) ?? [], (edge) => edge[end])];
      const items = others
        .map(([other, edges]) => ({ other, edges, order: rank(other) }))
        .sort((a, b) => a.order - b.order)
        .slice(0, MOST_PER_RELATION)
        .map(({ other, edges }) => ({ node: reading.node(other), edges }));
      return items.length === 0 ? [] : [{ type, direction, total: others.length, items }];
    }),
  );
}

function eventsOf(reading: Reading, summary: Summary): ObjectEvent[] {
  const { topology } = reading;
  const owned = runsPods(topology, summary.id) ? topology.descendants(summary) : [];
  const byFailing = groupBy(owned, ({ id }) => reading.isDegraded(id));
  return [summary, ...[...(byFailing.get(true) ?? []), ...(byFailing.get(false) ?? [])].slice(0, MOST_EVENT_SOURCES)]
    .flatMap((source) => topology.events(source))
    .sort((a, b) => b.lastSeen - a.lastSeen)
    .slice(0, MOST_EVENTS);
}
