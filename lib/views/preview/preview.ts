// A preview is the findings on the graph with the change overlaid, minus the findings on the graph as it is.
import { findingOf, type ClusterView } from '@/lib/analysis/health/cluster-view';
import { everyFinding } from '@/lib/analysis/incidents/failures';
import { isSymptom } from '@/lib/analysis/incidents/root-cause/tracer';
import { drain } from '@/lib/analysis/preview/drain';
import { removedBy, unserved, useOf, type Use } from '@/lib/analysis/preview/removed-apis';
import { groupBy, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE, NODE, VOLUME } from '@/lib/k8s/kind-keys';
import { compareText } from '@/lib/k8s/text';
import { SEVERITIES } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import { ARRIVAL_GRACE_MS } from '@/lib/kinds/networking/service-backing';
import { workloadsAbove } from '@/lib/store/family';
import type { MapView } from '@/lib/views/map/map-view';
import { unknowns } from './unknowns';
import { planOf, type Plan, type PreviewChange } from './plan';
import { previewMap, shapeOf } from './preview-map';
import { desiredManifests, type Manifest, type Proposal } from './proposal';
import { oldPods, restartsOf } from './restarts';

/** Rules that a preview skips. Every proposal is drift, and unserved APIs are checked on the manifests themselves. */
const UNFORESEEABLE = ['drift', 'unserved-api'];

export type Preview = {
  changes: PreviewChange[];
  /** Worst first. Findings that existed before the change are left out. */
  introduced: Finding[];
  resolved: Finding[];
  /** The workloads whose pods would be replaced. */
  restarts: ObjectId[];
  /** What the preview cannot know, in whole sentences. */
  unknown: string[];
  map: MapView;
};

/** `read` returns the viewer's current view. This function is synchronous, so no other request sees the overlay. */
export function preview(read: (now?: number) => ClusterView, proposal: Proposal): Preview {
  const db = read();
  const { now } = db;
  const { drain: drained = [], upgradeTo, manifests: given = [] } = proposal;
  const manifests = [...(proposal.desired ? desiredManifests(db) : []), ...given];
  const plan = planOf(db, manifests, proposal);
  const { restarts, stale } = restartsOf(db, plan);
  const evictions = drain(db, drained);
  const uses = manifests.map(({ id, object, location }): Use => ({
    ...useOf(object),
    id,
    where: location?.file ?? 'The manifest',
    location,
  }));
  const direct = [
    ...plan.obstacles,
    ...stale,
    ...evictions.findings,
    ...uses.flatMap((use) => unserved(db, use) ?? []),
    ...(upgradeTo === undefined ? [] : removedBy(db, upgradeTo, uses)),
  ];
  const cordons = drained.map((object): PreviewChange => ({
    object,
    type: 'changed',
    fields: ['spec.unschedulable'],
    values: [{ field: 'spec.unschedulable', after: true }],
  }));
  const changes = [...plan.changes, ...cordons];
  const unknown = [...plan.unknown, ...unknowns(db, plan, proposal)];

  const namespaces = namespacesTouched(plan);
  const before = foreseeable(db, namespaces);
  const was = shapeOf(db, changes, direct);
  const gone = plan.changes.flatMap(({ object, type }) => (type === 'deleted' ? object : []));
  const overlay = {
    upsert: [...plan.upsert.values()].map((each) => pastGrace(each, now)),
    delete: unique([...gone, ...oldPods(db, plan)]),
  };
  return db.topology.graph.withOverlay(overlay, () => {
    // Use the same `now` as before, or a grace period that ended meanwhile would be blamed on the change.
    const then = read(now);
    const after = foreseeable(then, namespaces);
    const arisen = [...after].flatMap(([key, finding]) =>
      before.has(key) || isBystander(finding, plan, after) ? [] : located(finding, manifests),
    );
    const introduced = worstFirst(
      distinct([...new Map([...direct, ...arisen].map((finding) => [finding.id, finding])).values()]),
    );
    const resolved = worstFirst(distinct([...before].flatMap(([key, finding]) => (after.has(key) ? [] : finding))));
    const map = previewMap(was, shapeOf(then, changes, introduced), changes, introduced);
    return {
      changes,
      introduced,
      resolved,
      restarts: unique([...restarts, ...evictions.restarts]).sort(),
      unknown,
      map,
    };
  });
}

/** A new Service gets a grace period to find its pods. Dropping its creation time skips that period. */
function pastGrace(object: KubeObject, now: number): KubeObject {
  const { creationTimestamp, ...metadata } = object.metadata;
  const age = now - (new Field(creationTimestamp).time ?? -Infinity);
  return age < ARRIVAL_GRACE_MS ? { ...object, metadata } : object;
}

/** Undefined means all namespaces. */
function namespacesTouched({ changes }: Plan): string[] | undefined {
  const ids = changes.map(({ object }) => parseId(object));
  if (ids.some(({ kindKey }) => kindKey === NODE || kindKey === VOLUME)) return undefined;
  return unique(ids.flatMap(({ kindKey, name, namespace }) => (kindKey === NAMESPACE ? name : (namespace ?? []))));
}

/**
 * The findings that follow from specs alone, keyed so that they can be matched before and after the change. Findings on
 * statuses cannot be predicted, and those on pods or ReplicaSets only repeat their workload's.
 */
function foreseeable(db: ClusterView, namespaces: readonly string[] | undefined): Map<string, Finding> {
  const focus = { namespaces: namespaces ?? [], includeSystem: true };
  const foretold = db.rules.flatMap((rule) =>
    rule.level === 'preview' && namespaces?.length !== 0
      ? (rule.find?.(db, focus) ?? []).map((each) => findingOf(rule, each))
      : [],
  );
  const standing = everyFinding(db).filter(
    (finding) =>
      !isSymptom(finding) &&
      !finding.loop &&
      !UNFORESEEABLE.includes(finding.rule) &&
      workloadsAbove(db.topology, finding.object).length === 0,
  );
  const keyOf = ({ id, rule, related, severity }: Finding): string =>
    [id, severity, rule === 'missing-reference' ? related : ''].join(' ');
  return new Map([...standing, ...foretold].map((finding) => [keyOf(finding), finding]));
}

/** An exceeded quota affects every workload, but is reported only for the changed one, which needs new pods. */
function isBystander(
  { rule, object, related = [] }: Finding,
  { upsert }: Plan,
  all: ReadonlyMap<string, Finding>,
): boolean {
  if (rule !== 'over-quota' || upsert.has(object) || related.some((id) => upsert.has(id))) return false;
  return [...all.values()].some(
    (other) => other.rule === rule && other.related?.[0] === related[0] && upsert.has(other.object),
  );
}

/** Sets a finding's location to its object's manifest, or else to the manifest of a related object. */
function located(finding: Finding, manifests: readonly Manifest[]): Finding {
  const location = [finding.object, ...(finding.related ?? [])]
    .map((id) => manifests.find((each) => each.id === id)?.location)
    .find(Boolean);
  return location ? { ...finding, location } : finding;
}

function worstFirst(findings: Finding[]): Finding[] {
  return findings.sort(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || compareText(a.id, b.id),
  );
}

/** Two containers that need the same key are one problem of their workload. */
function distinct(findings: readonly Finding[]): Finding[] {
  return [...groupBy(findings, ({ object, message }) => `${object} ${message}`).values()].map(([first]) => first);
}
