// Reconstructs changes from what objects hold now, for the time that was not watched.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { recordsOf } from '@/lib/analysis/releases/helm-index';
import { deployedBy } from '@/lib/analysis/releases/membership';
import { creatorsOf, fieldChanges } from '@/lib/k8s/changes/field-changes';
import { leavesOf } from '@/lib/k8s/changes/leaves';
import { shownFields } from '@/lib/k8s/changes/shown-fields';
import { groupBy } from '@/lib/k8s/collections';
import { Field, overlaps } from '@/lib/k8s/field';
import { isOfKind, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { HELM_RELEASE, REPLICA_SET } from '@/lib/k8s/kind-keys';
import { latestFirst, Ownership, type Writer } from '@/lib/k8s/managed-fields';
import { isControlPlane } from '@/lib/k8s/managers';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';
import { SECOND_MS, updateOf, type Change } from './change';
import { loggedChanges, watchedSince } from './change-log';
import { isDerived, mayChange } from './wanted';

const MOST_REVISIONS = 4;
/** A write this soon after an object's creation counts as part of the creation. */
const CREATION_MS = SECOND_MS;
/** A controller creates its ReplicaSet or ControllerRevision within this time of a template change. */
const REVISION_LAG_MS = 5000;

/** All that is known of an object's changes, oldest first. */
export const changesOf = query((db: ClusterView, id: ObjectId) => withHeld(db, id, loggedChanges(db.topology, id)));

/** The observed changes, plus any reconstructed changes that they do not cover. */
export function withHeld(db: ClusterView, id: ObjectId, seen: readonly Change[]): Change[] {
  const watched = watchedSince(db.topology) ?? Infinity;
  const isCovered = ({ type, at, fields, heldIn }: Change): boolean => {
    const isSameWrite = (other: Change): boolean => Math.abs(other.at - at) <= SECOND_MS;
    if (heldIn === 'managedFields' && (at > watched || seen.some(isSameWrite))) return true;
    const since = seen.filter((other) => other.at >= at - REVISION_LAG_MS);
    return type === 'created'
      ? since.some((other) => other.type === type)
      : fields.some(({ field }) => touches(since, field));
  };
  return [...heldChanges(db, id).filter((change) => !isCovered(change)), ...seen].sort((a, b) => a.at - b.at);
}

function heldChanges(db: ClusterView, id: ObjectId): Change[] {
  const [summary, object] = [db.topology.get(id), db.topology.body(id)];
  if (!summary?.applied || object === undefined || !mayChange(id, object) || isDerived(id, object)) return [];
  // Each source is less exact than the one before, and adds only fields that earlier sources did not explain.
  const found: Change[] = [];
  for (const source of [helmChanges, templateChanges, driftedFields, managedChanges]) {
    const isKnown = (change: Change, field: string): boolean =>
      touches(
        found.filter(({ at }) => change.heldIn !== 'revisions' || Math.abs(at - change.at) <= REVISION_LAG_MS),
        field,
      );
    const news = source(db, summary, object).map((change) => ({
      ...change,
      fields: change.fields.filter(({ field }) => !isKnown(change, field)),
    }));
    found.push(...news.filter(({ fields }) => fields.length > 0));
  }
  const { createdAt: at } = summary;
  const { apiVersion } = object;
  const managers = creatorsOf(object).slice(0, 1);
  if (at !== undefined)
    found.unshift({ object: id, apiVersion, at, type: 'created', fields: [], managers, heldIn: 'revisions' });
  return found.sort((a, b) => a.at - b.at);
}

function touches(changes: readonly Change[], field: string): boolean {
  return changes.some(({ fields }) => fields.some((each) => overlaps(each.field, field)));
}

/** From the manifests of consecutive Helm revisions, as far as they are decoded. */
function helmChanges({ topology }: ClusterView, { id }: Summary): Change[] {
  const release = deployedBy(topology, id).find(({ from }) => isOfKind(from, HELM_RELEASE))?.from;
  const records = release === undefined ? [] : recordsOf(topology, release).slice(0, MOST_REVISIONS).reverse();
  return records.flatMap((record, index): Change[] => {
    const texts = [records[index - 1], record].map((each) => each?.manifests.get(id)?.text);
    const [before, after] = texts.map((text) => (text ? (JSON.parse(text) as KubeObject) : undefined));
    const at = new Field(record.deployedAt).time;
    if (before === undefined || after === undefined || at === undefined) return [];
    const { undo, ...change } = updateOf(id, before, after, fieldChanges(before, after));
    return [{ ...change, at, managers: ['helm'], heldIn: 'revisions', revision: String(record.revision) }];
  });
}

/** From a Deployment's ReplicaSets, or the ControllerRevisions of a StatefulSet or DaemonSet. */
function templateChanges({ topology }: ClusterView, workload: Summary, object: KubeObject): Change[] {
  if (workload.facts.templateLabels === undefined) return [];
  const controllerRevisions = topology.dependents(workload.id, 'apps/ControllerRevision');
  const revisions = [...topology.dependents(workload.id, REPLICA_SET), ...controllerRevisions]
    .map(({ id, facts, createdAt = 0 }) => ({
      id,
      createdAt,
      number: facts.revision ?? new Field(topology.body(id)).get('revision').number ?? 0,
    }))
    .sort((a, b) => a.number - b.number)
    .slice(-MOST_REVISIONS);
  const versions = revisions.map(({ id }) => withTemplate(object, new Field(topology.body(id))));
  const writers = Ownership.of(object).field('spec', false).field('template', false).writers;
  const lastWrite = Math.max(0, ...writers.map(({ time }) => new Field(time).time ?? 0));
  return revisions.flatMap(({ createdAt }, index): Change[] => {
    const [before, after, previous] = [versions[index - 1], versions[index], revisions[index - 1]];
    if (!before || !after || !previous) return [];
    // A rollback reuses an old revision, so that revision's creation time is not the time of the change.
    const isReused = createdAt < previous.createdAt;
    if (isReused && index < revisions.length - 1) return [];
    const at = isReused ? Math.max(lastWrite, previous.createdAt) : createdAt;
    const change = updateOf(workload.id, before, after, fieldChanges(before, after));
    const authors = writers.filter(({ time }) => Math.abs((new Field(time).time ?? 0) - at) <= REVISION_LAG_MS);
    const managers = change.managers.length > 0 ? change.managers : authors.map(({ manager }) => manager);
    return [{ ...change, at, managers, heldIn: 'revisions' }];
  });
}

function withTemplate(workload: KubeObject, revision: Field): KubeObject {
  const stored = revision.get('data').exists ? revision.get('data') : revision;
  const template = stored.get('spec', 'template');
  const { 'pod-template-hash': hash, ...labels } = template.get('metadata', 'labels').stringMap;
  const metadata = { labels, annotations: template.get('metadata', 'annotations').value };
  return {
    ...workload,
    spec: { ...recordOf(workload.spec), template: { metadata, spec: template.get('spec').value } },
  };
}

/** A field that differs from its declaration was changed, and the declaration has its earlier value. */
function driftedFields(db: ClusterView, { id, createdAt }: Summary, object: KubeObject): Change[] {
  const drifts = db.findingsOf(id).filter(({ rule, field, location }) => rule === 'drift' && field && !location);
  const times = Ownership.of(object).contentWriters.map(({ time }) => new Field(time).time ?? 0);
  const byWrite = groupBy(drifts, ({ since, managers }) => `${since ?? ''} ${managers?.join() ?? ''}`);
  return [...byWrite.values()].map((group) => {
    const [{ since, managers = [] }] = group;
    const fields = group.map(({ field = '', declared, live }) => ({
      field,
      ...(declared !== undefined && declared !== null && { before: declared }),
      ...(live !== undefined && live !== null && { after: live }),
    }));
    // managedFields has no time for a removal, so guess the time of the latest recorded write.
    const at = new Field(since).time ?? Math.max(createdAt ?? 0, ...times);
    const { apiVersion } = object;
    return {
      object: id,
      apiVersion,
      at,
      type: 'changed',
      managers,
      fields: shownFields(fields).fields,
      heldIn: 'declaration',
    };
  });
}

/**
 * Each manager's latest write after the object's creation. The write may have touched any field that the manager owns.
 */
function managedChanges(_: ClusterView, { id, createdAt = 0 }: Summary, object: KubeObject): Change[] {
  const isLater = ({ manager, time }: Writer): boolean =>
    !isControlPlane(manager) && (new Field(time).time ?? 0) > createdAt + CREATION_MS;
  if (!Ownership.of(object).writers.some(isLater)) return [];
  const { status, ...wanted } = object;
  const leaves = [...leavesOf(wanted, Ownership.of(object))].flatMap(({ field, value, ownership }) => {
    const [writer] = latestFirst(ownership.writers);
    return writer && isLater(writer) ? [{ ...writer, field, after: value }] : [];
  });
  return [...groupBy(leaves, ({ manager, time }) => `${manager} ${time ?? ''}`).values()].map((group) => {
    const [{ manager, time }] = group;
    const { fields } = shownFields(group.map(({ field, after }) => ({ field, after })));
    const { apiVersion } = object;
    const at = new Field(time).time ?? 0;
    return { object: id, apiVersion, at, type: 'changed', managers: [manager], fields, heldIn: 'managedFields' };
  });
}

function recordOf(value: Json | undefined): JsonObject {
  return isRecord(value) ? value : {};
}
