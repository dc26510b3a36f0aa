// Recognises values that admission rewrote. Admission runs after ownership is recorded, so the applier still owns them.
// A rewrite is proven only if there is also a record that the applier sent the declared value.
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { deepEqual, type Json } from '@/lib/k8s/json';
import type { Writer } from '@/lib/k8s/managed-fields';
import { isHelm } from '@/lib/k8s/managers';
import { parseRecord } from '@/lib/k8s/nesting';
import type { Topology } from '@/lib/store/topology';
import { sentFromCommit } from './applied-commit';
import type { Difference } from './compare/difference';
import type { FieldCursor } from './compare/field-cursor';
import { isSameValue } from './compare/values';
import { isHandEdit } from './compare/writers';
import { policyOf } from './declarations';
import { declarationOf, type Declaration } from './providers';

export const REWRITE_NOTE = 'Its applier sent the declared value and is its only writer, so admission rewrote it.';

/** These tools copy an existing last-applied annotation, which may not match what they sent. */
const COPIER = /^(kubectl-create|velero.*)$/;

type Subject = { topology: Topology; id: ObjectId; live: KubeObject; declaration: Declaration; isBuiltIn: boolean };

export function wasRewritten({ change, place, isOrder }: Difference, subject: Subject): boolean {
  const { owners } = place.ownership;
  if (change !== 'changed' || isOrder || owners.some((writer) => isHandEdit(writer, policyOf(subject.topology))))
    return false;
  if (isAutopilotInput(place, subject)) return true;
  return owners.length > 0 && [sentByHelm, sentByLastApplied, sentFromCommit].some((isSent) => isSent(place, subject));
}

function sentByHelm(place: FieldCursor, { topology, id, live, declaration, isBuiltIn }: Subject): boolean {
  const { owners } = place.ownership;
  // Helm 3 patches a custom resource without reading it, so values from a failed upgrade may remain.
  if (!owners.every(({ manager, operation }) => isHelm(manager) && (isBuiltIn || operation === 'Apply'))) return false;
  const record =
    declaration.source.type === 'helm' ? declaration : declarationOf(topology, id, live, { recordsOnly: true });
  if (record?.source.type !== 'helm' || record.source.status !== 'deployed') return false;
  return record === declaration || deepEqual(valueAt(record.object, place.lineage), place.declared);
}

function sentByLastApplied(place: FieldCursor, { declaration }: Subject): boolean {
  const authors = place.root.ownership.field('metadata', false).field('annotations', false).field(LAST_APPLIED, false);
  const isAuthor = (writer: Writer): boolean => authors.owners.includes(writer) && !COPIER.test(writer.manager);
  const isRecorded = declaration.source.type === 'last-applied' || deepEqual(place.applied, place.declared);
  return isRecorded && place.ownership.owners.every(isAuthor);
}

/** GKE Autopilot records each container's resources in an annotation, before and after adjusting them. */
function isAutopilotInput(place: FieldCursor, { live, isBuiltIn }: Subject): boolean {
  const [container, resources, ...rest] = place.lineage.slice(-4);
  if (container === undefined || resources?.step !== 'resources') return false;
  const note = new Field(live).get('metadata', 'annotations', 'autopilot.gke.io/resource-adjustment').string;
  const name = new Field(container.live).get('name').string;
  const noted = (side: string): Json | undefined => {
    const containers = new Field(parseRecord(note)).get(side, stepName(container.parent)).items();
    return containers.find((each) => each.get('name').string === name)?.get(...rest.map(stepName)).value;
  };
  const isSame = (declared: Json | undefined, value: Json | undefined): boolean =>
    value !== undefined && isSameValue(place.with({ declared, live: value }), isBuiltIn) === true;
  return isSame(place.declared, noted('input')) && isSame(place.live, noted('output'));
}

function stepName(place: FieldCursor | undefined): string {
  return typeof place?.step === 'string' ? place.step : '';
}

/** The value at the same place in another version of the object. */
function valueAt(object: Json, lineage: readonly FieldCursor[]): Json | undefined {
  return lineage.reduce((field, { step }) => {
    if (typeof step === 'string') return field.get(step);
    const keys = Object.entries(step?.key ?? {});
    const items = field.items();
    const byKey = items.find((item) =>
      keys.every(([key, value]) => !item.get(key).exists || item.get(key).value === value),
    );
    return (keys.length > 0 ? byKey : items[step?.declaredIndex ?? -1]) ?? new Field(undefined);
  }, new Field(object)).value;
}
