// Who made a drift. A manager's entry has one time for all its fields, so its last writer need not have set this one.
import type { Examination } from '@/lib/drift/examine';
import { Ownership } from '@/lib/drift/ownership';
import type { FieldDifference } from '@/lib/drift/types';
import type { Graph } from '@/lib/graph/graph';
import type { Topology } from '@/lib/graph/topology';
import { Field, isWithin, overlaps } from '@/lib/model/field';
import type { KubeObject, ObjectId } from '@/lib/model/identity';
import type { Attribution } from '@/lib/model/wire';
import { creationClues, lastWrite, writerClue, type Clue } from './clues';
import type { AuditTrail, Sighting } from './trail';

/** Call only for an object that the viewer may see. */
export function withUsers(
  graph: Graph,
  topology: Topology,
  id: ObjectId,
  examination: Examination | undefined,
): Examination | undefined {
  const { audit: trail } = graph;
  if (trail === undefined || !examination?.fields.length) return examination;
  const live = graph.body(id);
  // Changes to what has an owner are not followed.
  const all = graph.get(id)?.owners.length ? [] : trail.sightings(id, graph.time);
  const sightings = all.filter(({ at }) => topology.allowsAt(id, at));
  const fields = examination.fields.map((drift) => {
    const audit = attributionOf(drift, { trail, id, live, sightings });
    return audit ? { ...drift, audit: topology.toldOf(audit) } : drift;
  });
  return { ...examination, fields };
}

type Subject = { trail: AuditTrail; id: ObjectId; live?: KubeObject; sightings: readonly Sighting[] };

function attributionOf(drift: FieldDifference, subject: Subject): Attribution | undefined {
  const { trail, id, live, sightings } = subject;
  if (live === undefined) return sightings[0]?.isDeletion ? trail.attribute(id, sightings[0].clues) : undefined;
  if (drift.field === undefined) return trail.attribute(id, creationClues(live));
  const watched = watchedClues(drift.field, sightings);
  return watched ? trail.attribute(id, watched) : unwatchedAttribution(drift, live, subject);
}

/** Of the change that last set the whole field, and of those since that set a part. Undefined unless all were watched. */
function watchedClues(field: string, sightings: readonly Sighting[]): Clue[] | undefined {
  const found: Clue[] = [];
  for (const { fields, clues, isDeletion } of sightings) {
    const setsWhole = fields.some((changed) => isWithin(field, changed));
    if (!setsWhole && !fields.some((changed) => isWithin(changed, field))) continue;
    if (isDeletion || clues.length === 0) return undefined;
    found.push(...clues);
    if (setsWhole) return found;
  }
  return undefined;
}

/**
 * Anyone who has written to the object under the field's manager, but for the writes that were seen to change other
 * fields. The log must hold that manager's last write.
 */
function unwatchedAttribution(
  { field = '', managers }: FieldDifference,
  live: KubeObject,
  { trail, id, sightings }: Subject,
): Attribution | undefined {
  const from = new Field(live.metadata).get('creationTimestamp').time;
  if (from === undefined) return undefined;
  const writers = Ownership.of(live).writers.filter(
    ({ manager, subresource }) =>
      managers.includes(manager) && subresource !== 'status' && (subresource !== 'scale' || field === 'spec.replicas'),
  );
  const except = sightings
    .filter(({ fields }) => !fields.some((changed) => overlaps(field, changed)))
    .flatMap(({ clues }) => clues);
  const isLogged = writers.every((writer) => {
    const last = lastWrite(writer);
    return last === undefined || trail.attribute(id, [writerClue(writer, last)]) !== undefined;
  });
  const clues = writers.map((writer): Clue => {
    const span = { from, to: lastWrite(writer)?.to ?? Infinity, isUnwatched: true } as const;
    return { ...writerClue(writer, span), except };
  });
  return isLogged ? trail.attribute(id, clues) : undefined;
}
