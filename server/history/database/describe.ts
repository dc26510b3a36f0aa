// What the timeline needs to know of a change, worked out once when it is written.
import { beginsDeletion, isDerived, isWantedObject, mayChange, wantedFields } from '@/lib/analysis/changes/wanted';
import { DriftPolicy } from '@/lib/analysis/drift/policy';
import { attemptBegun, recordedRelease } from '@/lib/analysis/releases/attempts';
import { creatorsOf, fieldChanges, type FieldChange } from '@/lib/k8s/changes/field-changes';
import { unique } from '@/lib/k8s/collections';
import { isEventId, readEvent } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, kindKeyOf, parseId, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { ChangeType } from '@/server/history/protocol';
import { ownerKey } from './lineage';

/**
 * The indexed columns of an item. An Event's owner is the object that it is about, and a Helm record's is its release.
 */
export type Filing = { kind: KindKey; namespace: string; owner: string | null };

export const NOT_AN_OBJECT: Filing = { kind: '', namespace: CLUSTER_SCOPE, owner: null };

/** Nothing validates the namespace of an Event's subject, and an index entry has a size limit. */
const LONGEST_NAMESPACE = 253;

export function filingOf(id: ObjectId, object: KubeObject): Filing {
  const subject = isEventId(id) ? readEvent(object).object : id;
  const { kindKey, namespace } = parseId(subject);
  const parent = subject === id ? recordedRelease(id, object) : subject;
  const owner = parent === undefined ? controllerOf(object) : ownerKey(parent);
  return { kind: kindKey, namespace: namespace?.slice(0, LONGEST_NAMESPACE) ?? CLUSTER_SCOPE, owner };
}

function controllerOf({ metadata }: KubeObject): string | null {
  const owners = new Field(metadata.ownerReferences).items();
  const {
    apiVersion = '',
    kind,
    name,
  } = (owners.find((each) => each.get('controller').isTrue) ?? owners[0])?.stringMap ?? {};
  return kind === undefined || name === undefined ? null : `${kindKeyOf(apiVersion, kind)}/${name}`;
}

/** Without a type, the change is kept for rebuilding the past but is no entry of the timeline. */
export type Description = { type?: ChangeType; managers: string[]; fields: FieldChange[]; isChange?: boolean };

/** The store does not know the managers that `driftmap.yaml` adds. */
export const USUAL_POLICY = new DriftPolicy();

export const NO_ENTRY: Description = { managers: [], fields: [] };

export function describe(id: ObjectId, before: KubeObject | undefined, after: KubeObject | undefined): Description {
  if (isEventId(id)) return after ? describeEvent(before, after) : NO_ENTRY;
  const either = after ?? before;
  if (either && recordedRelease(id, either)) return describeRecord(id, before, after);
  const isWanted = either !== undefined && mayChange(id, either);
  if (after === undefined) {
    const isChange = isWanted && beginsDeletion(either, after) && isWantedObject(id, either, [], USUAL_POLICY);
    return { ...NO_ENTRY, type: 'deleted', isChange };
  }
  if (before === undefined || before.metadata.uid !== after.metadata.uid) {
    const managers = creatorsOf(after);
    const isChange = isWanted && isWantedObject(id, after, managers, USUAL_POLICY);
    return { type: before ? 'recreated' : 'created', managers, fields: [], isChange };
  }
  const fields = fieldChanges(before, after);
  // An HPA writes its metrics every 15 seconds, which would flood the timeline.
  if (fields.every(({ field }) => field.startsWith('status.currentMetrics['))) return NO_ENTRY;
  const isOfDerived = isDerived(id, after);
  const isChange =
    isWanted &&
    (wantedFields(fields, isOfDerived, USUAL_POLICY).length > 0 || (!isOfDerived && beginsDeletion(before, after)));
  return { type: 'changed', managers: unique(fields.flatMap(({ managers }) => managers ?? [])), fields, isChange };
}

/** Only the write that begins a Helm revision becomes a timeline entry. Other writes to the record are bookkeeping. */
function describeRecord(id: ObjectId, before: KubeObject | undefined, after: KubeObject | undefined): Description {
  if (after === undefined) return { ...NO_ENTRY, type: 'record' };
  const isNew = before?.metadata.uid !== after.metadata.uid;
  if (!attemptBegun(id, isNew ? undefined : before, after)) return NO_ENTRY;
  return { type: isNew ? 'created' : 'changed', managers: creatorsOf(after), fields: [], isChange: true };
}

function describeEvent(before: KubeObject | undefined, after: KubeObject): Description {
  const [old, { count, lastSeen, warning }] = [before && readEvent(before), readEvent(after)];
  if (old?.count === count && old.lastSeen === lastSeen) return NO_ENTRY;
  return { ...NO_ENTRY, type: warning ? 'warning' : 'event' };
}
