// A unit is the part of an object that a restore writes to undo one difference.
import type { Difference } from '@/lib/analysis/drift/compare/difference';
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';

/**
 * Union structs, such as a probe's handler. They are restored whole, because the server rejects two members at once.
 */
const ALTERNATIVES = /\.(env\[]|env\[]\.valueFrom|volumes\[]|\w+Probe|postStart|preStop)$/;
const STRATEGY_TYPE = /\.(strategy|updateStrategy)\.type$/;

/** Fields that no validation links to another field. Each pattern is matched against `trail`. */
const FREE_OF_ANY_KIND = /^\.metadata\.(labels|annotations)\b/;
const FREE_OF_BUILT_IN = new RegExp(
  [
    '^\\.(data|binaryData)\\b',
    '^\\.spec\\.replicas$',
    '\\.template\\.metadata\\.annotations\\b',
    '[cC]ontainers\\[]\\.(image|imagePullPolicy|command|args|workingDir|env|env\\[]|env\\[]\\.value)$',
  ].join('|'),
);

/** The smallest part that can be put back as one value. */
export function unitOf({ place, holder, change }: Difference): FieldCursor {
  const target = holder ?? place;
  for (const step of target.lineage) {
    const { parent } = step;
    if (parent === undefined) continue;
    // An unkeyed item has no key to test, and its list is owned as a whole anyway.
    if (typeof step.step === 'object' && !step.step.key && !parent.schema.shape.set) return parent;
    const isSwapped = step.live === undefined || step.declared === undefined;
    const isAlternative = isSwapped && change !== 'changed' && ALTERNATIVES.test(parent.trail);
    if (parent.declared !== undefined && (isAlternative || STRATEGY_TYPE.test(step.trail))) return parent;
    if (step.live === undefined) return step;
  }
  return target;
}

/** What `managedFields` records for a write to the unit. An atomic map, such as a selector, has one owner. */
export function ownedWhole(unit: FieldCursor): FieldCursor {
  return unit.lineage.find(({ schema }) => schema.shape.atomic) ?? unit;
}

/**
 * Whether this unit can be restored on its own, before or after the others. A limit needs its request, a mount needs
 * its volume, and a CRD may link any two fields, so only listed fields count as independent.
 */
export function worksAlone(unit: FieldCursor, others: readonly FieldCursor[], isBuiltIn: boolean): boolean {
  if (others.length === 0) return true;
  const isFree = FREE_OF_ANY_KIND.test(unit.trail) || (isBuiltIn && FREE_OF_BUILT_IN.test(unit.trail));
  // A patch addresses list items by index, and restoring another item of the list would shift them.
  const lists = unit.lineage.flatMap(({ isItem, parent }) => (isItem && parent ? parent.field : []));
  return isFree && !others.some((other) => isItemSwap(other) && lists.includes(other.parent?.field ?? ''));
}

/** A list item that is to be inserted or removed. */
export function isItemSwap({ isItem, live, declared }: FieldCursor): boolean {
  return isItem && (live === undefined || declared === undefined);
}
