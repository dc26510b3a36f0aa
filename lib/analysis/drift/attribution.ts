// Finds the user behind a drifted field. `managedFields` has one time for all of a manager's fields, so the manager's
// last write may not be the one that set this field.
import { trailOf } from '@/lib/analysis/audit/attribution';
import { creationMatchers, lastWrite, writerMatcher, type AuditMatcher } from '@/lib/analysis/audit/matchers';
import { visibleWithin } from '@/lib/analysis/audit/names';
import type { AuditTrail, ObservedWrite } from '@/lib/analysis/audit/trail';
import { Field, isWithin, overlaps } from '@/lib/k8s/field';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import { Ownership } from '@/lib/k8s/managed-fields';
import type { Attribution } from '@/lib/k8s/wire';
import type { Topology } from '@/lib/store/topology';
import type { DriftResult, FieldDifference } from './types';

export function withUsers(
  topology: Topology,
  id: ObjectId,
  examination: DriftResult | undefined,
): DriftResult | undefined {
  const { graph } = topology;
  const trail = trailOf(topology, id);
  if (trail === undefined || !examination?.fields.length) return examination;
  const live = graph.body(id);
  // The trail does not record changes to owned objects.
  const all = graph.get(id)?.owners.length ? [] : trail.observedWrites(id, graph.time);
  const observedWrites = all.filter(({ at }) => topology.allowsAt(id, at));
  const fields = examination.fields.map((drift) => {
    const audit = attributionOf(drift, { trail, id, live, observedWrites });
    return audit ? { ...drift, audit: visibleWithin(topology.scope, audit) } : drift;
  });
  return { ...examination, fields };
}

type Subject = { trail: AuditTrail; id: ObjectId; live?: KubeObject; observedWrites: readonly ObservedWrite[] };

function attributionOf(drift: FieldDifference, subject: Subject): Attribution | undefined {
  const { trail, id, live, observedWrites } = subject;
  if (live === undefined)
    return observedWrites[0]?.isDeletion ? trail.attribute(id, observedWrites[0].matchers) : undefined;
  if (drift.field === undefined) return trail.attribute(id, creationMatchers(live));
  const watched = watchedMatchers(drift.field, observedWrites);
  return watched ? trail.attribute(id, watched) : unwatchedAttribution(drift, live, subject);
}

/**
 * Matchers for the last change to the whole field, and for later changes to its parts. Undefined unless all were
 * watched.
 */
function watchedMatchers(field: string, observedWrites: readonly ObservedWrite[]): AuditMatcher[] | undefined {
  const found: AuditMatcher[] = [];
  for (const { fields, matchers, isDeletion } of observedWrites) {
    const setsWhole = fields.some((changed) => isWithin(field, changed));
    if (!setsWhole && !fields.some((changed) => isWithin(changed, field))) continue;
    if (isDeletion || matchers.length === 0) return undefined;
    found.push(...matchers);
    if (setsWhole) return found;
  }
  return undefined;
}

/**
 * Names every user who wrote the object under the field's manager, except for writes that were seen to change other
 * fields. Requires that manager's last write to be in the log.
 */
function unwatchedAttribution(
  { field = '', managers }: FieldDifference,
  live: KubeObject,
  { trail, id, observedWrites }: Subject,
): Attribution | undefined {
  const from = new Field(live.metadata).get('creationTimestamp').time;
  if (from === undefined) return undefined;
  const writers = Ownership.of(live).writers.filter(
    ({ manager, subresource }) =>
      managers.includes(manager) && subresource !== 'status' && (subresource !== 'scale' || field === 'spec.replicas'),
  );
  const except = observedWrites
    .filter(({ fields }) => !fields.some((changed) => overlaps(field, changed)))
    .flatMap(({ matchers }) => matchers);
  const isLogged = writers.every((writer) => {
    const last = lastWrite(writer);
    return last === undefined || trail.attribute(id, [writerMatcher(writer, last)]) !== undefined;
  });
  const matchers = writers.map((writer): AuditMatcher => {
    const span = { from, to: lastWrite(writer)?.to ?? Infinity, isUnwatched: true } as const;
    return { ...writerMatcher(writer, span), except };
  });
  return isLogged ? trail.attribute(id, matchers) : undefined;
}
