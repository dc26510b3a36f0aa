// The object that the API server would hold after a manifest is applied.
import { asksForDefault, isDefault, isEmptySelector, saysNothing } from '@/lib/analysis/drift/compare/defaults';
import { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';
import { isPlainList, listAt, pairItems } from '@/lib/analysis/drift/compare/lists';
import { comparable } from '@/lib/analysis/drift/compare/normalize';
import { isSameValue, whyUnknown } from '@/lib/analysis/drift/compare/values';
import type { Applier } from '@/lib/analysis/drift/restore/applier';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, isRecord, own, type Json, type JsonObject } from '@/lib/k8s/json';
import { Ownership } from '@/lib/k8s/managed-fields';
import type { KindSchema } from '@/lib/k8s/schemas/schemas';

/** `previous` is what the applier sent last time, where that is on record. */
export type Applying = {
  manifest: JsonObject;
  live: KubeObject;
  previous?: JsonObject;
  applier?: Applier;
  schema: KindSchema;
};

/** `changed` are the fields that get a new value. `unknown` are the fields whose new value cannot be known. */
export type Merged = { object: KubeObject; changed: FieldCursor[]; unknown: string[] };

/** Deployment tools add these when they apply, so a manifest that lacks them does not remove them. */
const ADDED_BY_TOOLS =
  /^\.metadata\.(finalizers|labels\.(app\.kubernetes\.io\/(managed-by|instance)|\w+\.toolkit\.fluxcd\.io\/.*)|annotations\.(meta\.helm\.sh|argocd\.argoproj\.io\/tracking-id).*)$/;

export function replaces(manifest: JsonObject): boolean {
  return new Field(manifest).get('metadata', 'resourceVersion').exists;
}

export function merge(applying: Applying): Merged {
  const { manifest, live, previous, schema } = applying;
  const values = {
    declared: comparable(manifest, live),
    live: comparable(live, live),
    applied: previous && comparable(previous, live),
  };
  const merger = new Merger(applying);
  const merged = merger.at(new FieldCursor(values, schema.root, Ownership.of(live)), replaces(manifest));
  const { changed, unknown } = merger;
  if (changed.length === 0 || !isRecord(merged)) return { object: live, changed, unknown };
  const metadata = {
    ...live.metadata,
    ...(isRecord(merged.metadata) && { labels: undefined, annotations: undefined, ...merged.metadata }),
  };
  return {
    object: JSON.parse(JSON.stringify({ ...merged, metadata, status: live.status })) as KubeObject,
    changed,
    unknown,
  };
}

class Merger {
  readonly changed: FieldCursor[] = [];
  readonly unknown: string[] = [];

  constructor(private readonly applying: Applying) {}

  /** With `isWhole`, the manifest's value replaces the live one, except for server defaults. */
  at(place: FieldCursor, isWhole: boolean): Json | undefined {
    const { declared, live } = place;
    const { isBuiltIn } = this.applying.schema;
    if (deepEqual(declared, live)) return live;
    if (declared === undefined) return this.left(place, isWhole);
    if (whyUnknown(place)) {
      this.unknown.push(place.field);
      return live ?? this.set(place, declared);
    }
    if (live === undefined) return saysNothing(place) ? undefined : this.set(place, declared);
    if (isRecord(declared) && isRecord(live)) return this.fields(place, isWhole || this.isReplacedWhole(place));
    if (Array.isArray(declared) && Array.isArray(live) && !isPlainList(place)) return this.items(place, isWhole);
    const isSame = isSameValue(place, isBuiltIn);
    if (isSame === undefined) this.unknown.push(place.field);
    return isSame !== false || (asksForDefault(place) && isDefault(place, isBuiltIn))
      ? live
      : this.set(place, declared);
  }

  /** Decides what remains of a live field that the manifest omits. */
  private left(place: FieldCursor, isWhole: boolean): Json | undefined {
    const { live, parent, step, applied, ownership } = place;
    const { applier, schema } = this.applying;
    if (isDefault(place, schema.isBuiltIn) || ADDED_BY_TOOLS.test(place.trail)) return live;
    const isNull = typeof step === 'string' && isRecord(parent?.declared) && own(parent.declared, step) === null;
    const isOwn =
      ownership.writers.length > 0 &&
      ownership.writers.every(({ manager, operation }) => manager === applier?.manager && operation === 'Apply');
    const goes = isWhole || isNull || isOwn || (!applier?.isServerSide && applied !== undefined);
    // Merge field by field, since a struct may hold defaults and a map may hold other managers' keys.
    if (isRecord(live) && !place.isItem && (!goes || place.isMap || this.isAllDefault(place))) {
      const rest = this.fields(place, isWhole || isNull);
      return Object.keys(rest).length > 0 || Object.keys(live).length === 0 ? rest : undefined;
    }
    if (Array.isArray(live) && !isWhole && !isNull && place.schema.shape.keys) {
      const rest = this.items(place, false);
      return rest.length > 0 ? rest : undefined;
    }
    return goes ? this.set(place, place.trail === '.spec.replicas' && schema.isBuiltIn ? 1 : undefined) : live;
  }

  private isAllDefault(place: FieldCursor): boolean {
    return (
      isDefault(place, this.applying.schema.isBuiltIn) ||
      (isRecord(place.live) &&
        !isEmptySelector(place, 'live') &&
        place.children().every((child) => this.isAllDefault(child)))
    );
  }

  /** A client-side apply merges even fields that are atomic under server-side apply, such as a selector. */
  private isReplacedWhole({ schema, kindTrail, declared, live }: FieldCursor): boolean {
    const typeOf = (value: Json | undefined): string | undefined => new Field(value).get('type').string;
    if (kindTrail === 'Deployment.spec.strategy') return (typeOf(declared) ?? typeOf(live)) !== typeOf(live);
    return schema.shape.atomic === true && this.applying.applier?.isServerSide === true;
  }

  private fields(place: FieldCursor, isWhole: boolean): JsonObject {
    const entries = place.children().map((child) => [child.step as string, this.at(child, isWhole)] as const);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  private items(list: FieldCursor, isWhole: boolean): Json[] {
    const { keys, set } = list.schema.shape;
    const isMerged = !isWhole && (keys ?? set ?? list.ownership.itemKeys) !== undefined;
    const order = ({ step }: FieldCursor): number =>
      typeof step === 'object' ? (step.declaredIndex ?? Number.MAX_SAFE_INTEGER) : 0;
    const pairs = pairItems(list, (item) => new Merger(this.applying).isSame(item)).sort((a, b) => order(a) - order(b));
    const results = pairs.flatMap((item) => {
      const value = this.at(item, !isMerged);
      return value === undefined ? [] : [value];
    });
    // In a list of type `set`, only the items that differ are paired.
    const common = set
      ? listAt(list.live).filter((item) => listAt(list.declared).some((other) => deepEqual(item, other)))
      : [];
    return [...common, ...results];
  }

  private isSame(item: FieldCursor): boolean {
    this.at(item, true);
    return this.changed.length === 0;
  }

  private set(place: FieldCursor, value: Json | undefined): Json | undefined {
    this.changed.push(place);
    return value;
  }
}
