import { compare } from '@/lib/analysis/drift/compare/compare';
import type { Difference } from '@/lib/analysis/drift/compare/difference';
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';
import { pairItems } from '@/lib/analysis/drift/compare/lists';
import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import type { DeclarationSource, FieldDrift, Restore } from '@/lib/analysis/drift/types';
import { getOrCreate } from '@/lib/k8s/collections';
import { overlaps } from '@/lib/k8s/field';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { SECRET } from '@/lib/k8s/kind-keys';
import type { Writer } from '@/lib/k8s/managed-fields';
import type { KindSchema } from '@/lib/k8s/schemas/schemas';
import { applierOf, type Applier } from './applier';
import { isSafeToName, patchAndReassign, patchCommand, type Target } from './commands';
import { holdsMask, patchOf } from './json-patch';
import { entriesAfter, RESTORER } from './managed-fields';
import { fieldsNote } from './notes';
import { dependsOn, obstacleTo, type Obstacle } from './obstacles';
import { ownedWhole, unitOf, worksAlone } from './units';

export type Subject = {
  id: ObjectId;
  live: KubeObject;
  source: DeclarationSource;
  declared?: JsonObject;
  /** What the applier is recorded as having sent. A file or a baseline in `source` may contradict it. */
  recorded?: JsonObject;
  /** Called when the object has `managedFields` that do not show its applier. */
  likelyApplier?: () => Applier | undefined;
  schema: KindSchema;
  policy: DriftPolicy;
};

export type Drifted = { drift: FieldDrift; difference: Difference };

/** A unit, and the drifted fields that lie in it. */
type Part = { unit: FieldCursor; members: Drifted[]; obstacle?: Obstacle };

/** Above this many parts, per-field commands are not generated: nobody would use them, and they cost memory. */
const MOST_SINGLE_COMMANDS = 24;

/** The command for all the fields. Each field that can be restored alone gets its own command as well. */
export function restoreFields(subject: Subject, drifted: readonly Drifted[]): Restore {
  const { id, live, source, schema, policy } = subject;
  const target: Target = { id, apiVersion: live.apiVersion, flags: policy.kubectlFlags };
  const parts = partsOf(drifted);
  const forAll = isSafeToName(target) ? undefined : 'unsafe-name';
  for (const part of parts) {
    const isSecret = parseId(id).kindKey === SECRET && !part.unit.trail.startsWith('.metadata.labels');
    part.obstacle =
      forAll ??
      (isSecret ? 'secret' : undefined) ??
      part.members.flatMap(({ difference }) => obstacleTo(difference, part.unit, schema.isBuiltIn) ?? [])[0];
  }
  const stuck = parts.filter(({ obstacle }) => obstacle);
  for (const part of parts) if (stuck.some(({ unit }) => dependsOn(part.unit, unit))) part.obstacle ??= 'dependent';

  const applier =
    applierOf(live, source.type, (writer) => wroteDrift(writer, drifted) && !wroteAnythingElse(writer, parts)) ??
    (live.metadata.managedFields === undefined ? undefined : subject.likelyApplier?.());
  const free = parts.filter(({ obstacle }) => !obstacle);
  const commandFor = free.length > 0 ? commandMaker(subject, target, applier) : () => undefined;
  const restore = commandFor(free.map(({ unit }) => unit));
  for (const { unit, members } of parts.length <= MOST_SINGLE_COMMANDS ? free : []) {
    const others = parts.flatMap((other) => (other.unit === unit ? [] : other.unit));
    const [only, ...more] = members;
    const command = more.length === 0 && worksAlone(unit, others, schema.isBuiltIn) ? commandFor([unit]) : undefined;
    if (only && command !== undefined) only.drift.restore = command;
  }
  const left = parts.flatMap(({ members, obstacle = restore === undefined ? 'masked' : undefined }) =>
    obstacle ? members.map(({ drift: { field, change } }) => ({ field, change, obstacle })) : [],
  );
  const restoreNote = fieldsNote(left, restore !== undefined, { source, applier });
  return { ...(restore && { restore }), ...(restoreNote && { restoreNote }) };
}

/** A unit that lies inside another is restored with it. */
function partsOf(drifted: readonly Drifted[]): Part[] {
  const located = drifted.map((member) => ({ member, unit: unitOf(member.difference) }));
  const fields = new Set(located.map(({ unit }) => unit.field));
  const parts = new Map<string, Part>();
  for (const { member, unit: own } of located) {
    const unit = own.lineage.find(({ field }) => fields.has(field)) ?? own;
    getOrCreate(parts, unit.field, (): Part => ({ unit, members: [] })).members.push(member);
  }
  return [...parts.values()];
}

function wroteDrift(writer: Writer, drifted: readonly Drifted[]): boolean {
  return drifted.some(({ difference }) =>
    difference.place.ownership.writers.some(({ manager }) => manager === writer.manager),
  );
}

/**
 * Whether the writer owns a declared value that has not drifted. List keys do not count, since any write co-owns them.
 */
function wroteAnythingElse(writer: Writer, parts: readonly Part[]): boolean {
  const drifted = new Set(parts.map(({ unit }) => ownedWhole(unit).field));
  const ownsIn = (place: FieldCursor): boolean => {
    const { declared, ownership, parent, step } = place;
    const isKey = typeof step === 'string' && typeof parent?.step === 'object' && step in (parent.step.key ?? {});
    if (declared === undefined || isKey || drifted.has(place.field)) return false;
    if (!ownership.writers.some(({ manager }) => manager === writer.manager)) return false;
    if (typeof declared !== 'object' || ownership.isUndivided) return true;
    return (Array.isArray(declared) ? pairItems(place, () => false) : place.children()).some(ownsIn);
  };
  return parts.slice(0, 1).some(({ unit }) => ownsIn(unit.root));
}

/**
 * Restored fields are returned to the applier, so that its next apply can change or drop them. The exception is a value
 * that contradicts the applier's own record: under that manager it would look like an admission rewrite, and be hidden.
 */
function commandMaker(
  { live, declared, recorded, schema, policy }: Subject,
  target: Target,
  applier: Applier | undefined,
): (units: readonly FieldCursor[]) => string | undefined {
  const contested = (recorded && declared ? compare({ declared: recorded, live: declared }, schema, policy) : [])
    .filter(({ change }) => change === 'changed' || (change === 'added' && !applier?.isServerSide))
    .map(({ place }) => place.field);
  return (units) => {
    const patch = patchOf(units);
    const agreed = units.filter((unit) => !contested.some((field) => overlaps(field, ownedWhole(unit).field)));
    // A client-side apply never conflicts, so patching under its manager name is enough.
    if (applier?.isServerSide === false) {
      return patchCommand(target, patch, agreed.length === units.length ? applier.manager : undefined);
    }
    const manager = applier?.manager ?? RESTORER;
    const entries = entriesAfter(live, manager, units, applier ? agreed : []);
    return holdsMask(entries) ? undefined : patchAndReassign(target, patch, manager, entries);
  };
}
