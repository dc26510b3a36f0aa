// Which part of an object is written to undo a difference.
import type { Difference } from '@/lib/analysis/drift/compare/difference';
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';

/** Structs that hold one of several alternatives, so that the server refuses to have one put back beside another. */
const ALTERNATIVES = /\.(env\[]|env\[]\.valueFrom|volumes\[]|\w+Probe|postStart|preStop)$/;
const STRATEGY_TYPE = /\.(strategy|updateStrategy)\.type$/;

/** Fields that no validation ties to another. Each pattern is matched against a trail. */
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
    // Items without keys have nothing to test, and their list is owned as a whole anyway.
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
 * Whether the server takes this unit while the others are still drifted, and also after they are restored. A limit
 * needs its request and a mount its volume, and a CRD may tie any two fields, so only known fields count as free.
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
