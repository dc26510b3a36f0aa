// Works out what a proposal would do to the objects, before any rule runs.
import { declarationOf } from '@/lib/analysis/drift/providers';
import { applierOf } from '@/lib/analysis/drift/restore/applier';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { merge } from '@/lib/analysis/preview/apply/merge';
import { invalidities, obstaclesOf } from '@/lib/analysis/preview/apply/obstacles';
import { pruning } from '@/lib/analysis/preview/apply/prune';
import { shownFields, type ShownField } from '@/lib/k8s/changes/shown-fields';
import { unique } from '@/lib/k8s/collections';
import { isHook } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { maskDigests } from '@/lib/k8s/redaction';
import { counted, listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import { collection } from '@/lib/views/impact/collection';
import type { Manifest, Proposal } from './proposal';

export type PreviewChange = {
  object: ObjectId;
  type: 'created' | 'changed' | 'deleted';
  /** The paths of the fields that would change. */
  fields: string[];
  /** The first 50 of them, with both values. */
  values: ShownField[];
  /** For a cascading deletion: the object whose deletion causes it. */
  through?: ObjectId;
  /** The object's release would prune it, since the repository no longer declares it. */
  pruned?: true;
};

export type Plan = {
  changes: PreviewChange[];
  upsert: Map<ObjectId, KubeObject>;
  /** Problems that applying the manifests would meet, such as an immutable field. */
  obstacles: Finding[];
  /** What the preview cannot know, in whole sentences. */
  unknown: string[];
};

export function planOf(db: ClusterView, manifests: readonly Manifest[], proposal: Proposal): Plan {
  const plan: Plan = { changes: [], upsert: new Map(), obstacles: [], unknown: [] };
  // Of two manifests for one object, the last counts.
  for (const manifest of new Map(manifests.map((each) => [each.id, each])).values()) apply(db, manifest, plan);
  plan.unknown.push(...absentNamespaces(db, plan));
  const { pruned = [], left = [] } = proposal.desired ? pruning(db) : {};
  if (left.length > 0)
    plan.unknown.push(
      `${listed(left.map(nameWithKind))} ${left.length > 1 ? 'are' : 'is'} no longer declared, and would stay unless someone prunes by hand.`,
    );

  const named = unique([...(proposal.delete ?? []), ...pruned]);
  const deleted = new Map<ObjectId, PreviewChange>();
  for (const object of named)
    deleted.set(object, {
      object,
      type: 'deleted',
      fields: [],
      values: [],
      ...(pruned.includes(object) && { pruned: true as const }),
    });
  for (const { id: object, through } of collection(db, ...named).deleted)
    deleted.set(object, { object, type: 'deleted', fields: [], values: [], through });
  // An object that is both deleted and declared is recreated, so it is not a deletion.
  for (const id of plan.upsert.keys()) deleted.delete(id);
  plan.changes.push(...deleted.values());
  return plan;
}

/**
 * An absent namespace is not a finding, since `helm --create-namespace` and Argo CD's `CreateNamespace` need no
 * manifest.
 */
function absentNamespaces(db: ClusterView, { upsert }: Plan): string[] {
  return unique([...upsert.keys()].flatMap((id) => parseId(id).namespace ?? [])).flatMap((name) => {
    const id = objectId(NAMESPACE, null, name);
    const isAbsent = !upsert.has(id) && db.presence(id) === 'missing' && db.topology.everythingIn(name).length === 0;
    return isAbsent
      ? `Namespace ${name} does not exist. Its objects would be refused, unless their applier creates it.`
      : [];
  });
}

function apply(db: ClusterView, { id, object: manifest, location, isFromRelease = false }: Manifest, plan: Plan): void {
  const { topology } = db;
  const live = topology.storedBody(id);
  const placed = (findings: Finding[]): Finding[] =>
    findings.map((each) => ({ ...each, ...(location && { location }) }));
  if (live === undefined) {
    if (isHook(new Field(manifest))) return;
    const { status, metadata, ...rest } = manifest;
    const { name, labels, annotations } = metadata;
    const object = { ...rest, metadata: { name, namespace: parseId(id).namespace ?? undefined, labels, annotations } };
    if (db.presence(id) === 'unseen')
      plan.unknown.push(`${nameWithKind(id)} is taken to be new, though its kind cannot be fully seen there.`);
    plan.upsert.set(id, object);
    plan.changes.push({ object: id, type: 'created', fields: [], values: [] });
    plan.obstacles.push(...placed(invalidities(id, object)));
    return;
  }
  const previous = declarationOf(topology, id, live, { recordsOnly: true });
  const applying = {
    manifest,
    live,
    previous: previous?.object,
    applier: applierOf(live, previous?.source.type ?? 'file'),
    schema: topology.graph.schemas.of(live),
  };
  const merged = merge(applying);
  const { object, changed, unknown } = merged;
  if (unknown.length > 0)
    plan.unknown.push(
      `${counted(unknown.length, 'value')} of ${nameWithKind(id)} cannot be known, such as ${maskDigests(unknown[0] ?? '')}.`,
    );
  if (changed.length === 0) return;
  const fields = changed.map(({ field, live: before, declared, trail }) =>
    maskDigests({
      field,
      before,
      after: declared ?? (trail === '.spec.replicas' ? new Field(object).get('spec', 'replicas').value : undefined),
    }),
  );
  plan.upsert.set(id, object);
  plan.changes.push({
    object: id,
    type: 'changed',
    fields: fields.map(({ field }) => field),
    values: shownFields(fields).fields,
  });
  plan.obstacles.push(
    ...placed([...obstaclesOf(db, id, applying, merged, isFromRelease), ...invalidities(id, object)]),
  );
}
