import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import { holdsMask, leastChange, type Operation } from '@/lib/analysis/drift/restore/json-patch';
import { creatorsOf, fieldChanges, isStatusOnly, writersBetween } from '@/lib/k8s/changes/field-changes';
import { shownFields, type ShownField } from '@/lib/k8s/changes/shown-fields';
import { unique } from '@/lib/k8s/collections';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { CONFIG_MAP, SECRET } from '@/lib/k8s/kind-keys';
import { Ownership } from '@/lib/k8s/managed-fields';
import type { Suspect } from '@/lib/k8s/wire';
import { beginsDeletion, isDerived, isWantedObject, mayChange, wantedFields } from './wanted';

/** In characters of JSON. A larger patch or deleted object is not kept, so there is no command to undo that change. */
const LARGEST_UNDO = 40_000;
/** Timestamps in Kubernetes objects are rounded down to the second. */
export const SECOND_MS = 1000;

/** A write to desired state (spec, data, labels or annotations), a creation or a deletion. Credentials are masked. */
export type Change = {
  object: ObjectId;
  apiVersion: string;
  at: number;
  type: Suspect['type'];
  fields: ShownField[];
  managers: string[];
  /** The JSON patch that undoes it. */
  undo?: Operation[];
  /** The deleted object. Its digests show whether a replacement has other credentials, and must not be served. */
  former?: KubeObject;
  /** Set when the change was not observed, but reconstructed from this source. */
  heldIn?: 'revisions' | 'declaration' | 'managedFields';
  /** When the object was deleted, if it was then recreated. A symptom may date from the deletion. */
  deletedAt?: number;
  /** The change comes from history, so no indexer has seen it. */
  isRestored?: true;
  /** The revision of the release that made the change, if history knows it. */
  revision?: string;
};

/**
 * Undefined if the write is a reaction. `seenAt` is when it was noticed, which after a gap is long after it was made.
 */
export function changeBetween(
  id: ObjectId,
  before: KubeObject | undefined,
  after: KubeObject | undefined,
  seenAt: number,
  policy: Pick<DriftPolicy, 'isPersonsTool'>,
): Change | undefined {
  const object = after ?? before;
  if (object === undefined || !mayChange(id, object)) return undefined;
  const common = { object: id, apiVersion: object.apiVersion, fields: [], managers: [] };
  // A rotated Secret breaks its users, whether a person or its operator wrote it.
  const isData = [CONFIG_MAP, SECRET].includes(parseId(id).kindKey);
  if (after && before?.metadata.uid !== after.metadata.uid) {
    const managers = creatorsOf(after);
    if (!isWantedObject(id, after, managers, policy)) return undefined;
    const at = timeOf([new Field(after.metadata.creationTimestamp).string], seenAt);
    return { ...common, type: 'created', at, managers, fields: before ? replacedFields(before, after) : [] };
  }
  if (before === undefined) return undefined;
  if (beginsDeletion(before, after)) {
    if (!isData && isDerived(id, before)) return undefined;
    const former = wantedPart(before);
    return { ...common, type: 'deleted', at: seenAt, ...(isSmall(former) && { former }) };
  }
  if (after === undefined || before.apiVersion !== after.apiVersion || isStatusOnly(before, after)) return undefined;
  const fields = wantedFields(fieldChanges(before, after), !isData && isDerived(id, after), policy);
  if (fields.length === 0) return undefined;
  const times = writersBetween(before, Ownership.of(after)).map(({ time }) => time);
  return { ...updateOf(id, before, after, fields), at: timeOf(times, seenAt) };
}

/** The change between two versions of an object, without its time. */
export function updateOf(
  id: ObjectId,
  before: KubeObject,
  after: KubeObject,
  fields: ShownField[],
): Omit<Change, 'at'> {
  const undo = leastChange('', wantedPart(after), wantedPart(before));
  return {
    object: id,
    apiVersion: after.apiVersion,
    type: 'changed',
    fields: shownFields(fields).fields,
    managers: unique(fields.flatMap(({ managers = [] }) => managers)),
    ...(isSmall(undo) && !holdsMask(undo) && { undo }),
  };
}

/** How a recreated object differs from the deleted one of the same name. */
export function replacedFields(former: KubeObject, object: KubeObject): ShownField[] {
  return shownFields(fieldChanges(wantedPart(former), wantedPart(object))).fields;
}

/** The object without its status and server-set metadata, as in a manifest. */
export function wantedPart({ status, metadata, ...rest }: KubeObject): KubeObject {
  const { name, namespace, labels } = metadata;
  const {
    [LAST_APPLIED]: applied,
    'deployment.kubernetes.io/revision': revision,
    ...annotations
  } = new Field(metadata.annotations).stringMap;
  const kept: JsonObject = { ...(namespace && { namespace }), ...(labels !== undefined && { labels }) };
  return { ...rest, metadata: { name, ...kept, ...(Object.keys(annotations).length > 0 && { annotations }) } };
}

/** Prefers the API server's timestamp if that is earlier, because symptoms are dated by the same clock. */
function timeOf(times: readonly (string | undefined)[], seenAt: number): number {
  const known = times.map((time) => new Field(time).time ?? Infinity);
  return known.length === 0 ? seenAt : Math.min(seenAt, Math.max(...known) + SECOND_MS - 1);
}

function isSmall(value: object): boolean {
  return JSON.stringify(value).length <= LARGEST_UNDO;
}
