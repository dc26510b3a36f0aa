import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { deepEqual, isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { Ownership, type Writer } from '@/lib/k8s/managed-fields';
import { isEmptyDigest } from '@/lib/k8s/redaction';
import type { KindSchema } from '@/lib/k8s/schemas/schemas';
import { Additions } from './additions';
import { asksForDefault, isDefault, isEmptySelector, saysNothing } from './defaults';
import type { Difference } from './difference';
import { areSeveral, FieldCursor } from './field-cursor';
import { isPlainList, pairItems } from './lists';
import { comparable } from './normalize';
import { reordering } from './order';
import { isSameValue, whyUnknown } from './values';
import { earlierAppliers, isHandEdit } from './writers';

const SHORTEST_CERTIFICATE = 100;

type Sides = {
  /** Without a declaration, the comparison returns the hand edits. */
  declared?: JsonObject;
  live: JsonObject;
  /** The last-applied annotation, when another declaration takes precedence over it. */
  applied?: JsonObject;
  /** The declaration is a whole manifest, as a file is. A last-applied annotation may come from applying only a part. */
  isWhole?: boolean;
  /** Resolves unknown list keys, so that the list's items can be paired. Undefined if none can be resolved. */
  identify?: (list: FieldCursor) => Json | undefined;
};

/** Every difference between a declaration and a live object, including those that are shown but not reported. */
export function compare(
  { declared, live, applied, isWhole, identify }: Sides,
  schema: KindSchema,
  policy: DriftPolicy,
): Difference[] {
  const values = {
    declared: declared && comparable(declared, live),
    live: comparable(live, live),
    applied: applied && comparable(applied, live),
  };
  const root = new FieldCursor(values, schema.root, Ownership.of(live));
  const additions = new Additions(
    root,
    schema.isBuiltIn,
    policy,
    new Field(live).get('metadata', 'annotations', LAST_APPLIED).exists,
    earlierAppliers(root.ownership, isWhole),
  );
  if (declared === undefined) return additions.handEdits();
  const isConverted = declared.apiVersion !== live.apiVersion && !schema.versionsAgree;
  return new Comparison(schema.isBuiltIn, isConverted, additions, (writer) => isHandEdit(writer, policy), identify).at(
    root,
  );
}

class Comparison {
  constructor(
    private readonly isBuiltIn: boolean,
    /** The declaration is in another API version, where a field may have another name or form. */
    private readonly isConverted: boolean,
    private readonly additions: Additions,
    private readonly isHandEdit: (writer: Writer) => boolean,
    private readonly identify: Sides['identify'],
  ) {}

  at(place: FieldCursor): Difference[] {
    const { declared, live } = place;
    if (deepEqual(declared, live)) return [];
    if (declared === undefined) return this.additions.at(place);
    if (live === undefined) return this.removed(place);
    const unknown = whyUnknown(place);
    const identified = unknown && this.identify?.(place);
    if (identified) return this.at(place.with({ declared: identified, live, applied: place.applied }));
    if (unknown) return [{ change: 'changed', place, excuse: unknown }];
    if (isRecord(declared) && isRecord(live)) return place.children().flatMap((child) => this.at(child));
    if (Array.isArray(declared) && Array.isArray(live)) {
      if (!isPlainList(place)) return [...this.items(place).flatMap((item) => this.at(item)), ...reordering(place)];
      if (declared.length === 0) return this.additions.at(place);
    }
    return this.changed(place);
  }

  private items(list: FieldCursor): FieldCursor[] {
    return pairItems(list, (item) => this.at(item).every(({ change, excuse }) => change === 'added' || excuse));
  }

  private changed(place: FieldCursor): Difference[] {
    const isSame = isSameValue(place, this.isBuiltIn);
    if (isSame || (asksForDefault(place) && isDefault(place, this.isBuiltIn))) return [];
    const difference: Difference = { change: 'changed', place };
    if (isSame === undefined) return [{ ...difference, excuse: 'other-key' }];
    if (this.isConverted && typeof place.declared !== typeof place.live) {
      return [{ ...difference, excuse: 'other-version' }];
    }
    if (isFilledIn(place)) return [{ ...difference, excuse: 'controller' }];
    return [isInjected(place, this.isHandEdit) ? { ...difference, excuse: 'injected' } : difference];
  }

  private removed(place: FieldCursor): Difference[] {
    if (saysNothing(place)) return [];
    const { declared, parent, step } = place;
    const whole: Difference = { change: 'removed', place };
    const unknown = whyUnknown(place);
    if (unknown) return [{ ...whole, excuse: unknown }];
    if (typeof step === 'string' && parent?.schema.lacks(step)) {
      return [{ ...whole, excuse: this.isConverted ? 'other-version' : 'unknown-field' }];
    }
    if (this.isConverted && !parent?.schema.isStruct && !parent?.isMap && !parent?.schema.isList) {
      return [{ ...whole, excuse: 'other-version' }];
    }
    if (place.isItem) return [whole];
    if (Array.isArray(declared) && !isPlainList(place)) return this.items(place).flatMap((item) => this.removed(item));
    if (!isRecord(declared) || isEmptySelector(place, 'declared')) return [whole];
    // A probe that is gone is one difference, and two labels that are gone are two.
    const inner = place.children().flatMap((child) => this.removed(child));
    const lost = inner.filter(({ excuse }) => !excuse).map((difference) => difference.place);
    return !place.isMap && areSeveral(lost, 'declared') ? [whole] : inner;
  }
}

/**
 * A `caBundle` is injected if a controller wrote it, or if the declared value is a placeholder that admission replaced.
 */
function isInjected({ step, declared, ownership }: FieldCursor, isByHand: (writer: Writer) => boolean): boolean {
  if (step !== 'caBundle' || ownership.owners.some(isByHand)) return false;
  const isPlaceholder = typeof declared === 'string' && declared.length < SHORTEST_CERTIFICATE;
  return isPlaceholder || ownership.owners.some(({ manager }) => !/^(kubectl|helm$)/.test(manager));
}

/**
 * An application may keep its state in a Secret key that is declared empty. Only kubectl and k9s count as hand edits
 * here, since the application may itself be a dashboard.
 */
function isFilledIn({ declared, ownership }: FieldCursor): boolean {
  return isEmptyDigest(declared) && !ownership.owners.some(({ manager }) => /^(kubectl|k9s)/.test(manager));
}
