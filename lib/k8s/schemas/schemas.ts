import { getOrCreate } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { isOfKind, kindKey, kindKeyOf, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { deepEqual, own } from '@/lib/k8s/json';
import { CRD } from '@/lib/k8s/kind-keys';
import type { Schema, Shape } from '@/lib/k8s/schema';
import table from './built-in.json' with { type: 'json' };
import { FieldShape } from './field-shape';
import { shapeOfCustomKind } from './openapi';

const BUILT_IN = table as unknown as Schema;
/** An old dump may hold a version that the table lacks. Its lists have the same keys. */
const BUILT_IN_KINDS = new Map(Object.entries(BUILT_IN.kinds).map(([type, ref]) => [kindKeyOfType(type), ref]));

/** Every kind has this metadata, whatever its own schema says. */
export const OBJECT_META = new FieldShape('meta.v1.ObjectMeta', BUILT_IN.types);

export function isBuiltInKind(kind: KindKey): boolean {
  return BUILT_IN_KINDS.has(kind);
}

export type KindSchema = {
  root: FieldShape;
  isBuiltIn: boolean;
  /** Its versions differ in name only, so a declaration in one can be compared with an object in another. */
  versionsAgree: boolean;
};

type CustomKind = { versions: Map<string, Shape>; versionsAgree: boolean };

/** Finds a kind's schema: in its CRD, which is always current; else in the cluster's OpenAPI; else in the table. */
export class Schemas {
  private readonly served = new Map<string, Schema>();
  private readonly definedBy = new Map<KindKey, ObjectId>();
  private readonly custom = new Map<KindKey, CustomKind>();

  constructor(private readonly bodyOf: (id: ObjectId) => KubeObject | undefined) {}

  of({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): KindSchema {
    const key = kindKeyOf(apiVersion, kind);
    const custom = this.customKind(key);
    const defined = custom?.versions.get(apiVersion.slice(apiVersion.indexOf('/') + 1));
    const type = `${apiVersion}/${kind}`;
    const served = this.served.get(apiVersion);
    const { types, kinds } = served && own(served.kinds, type) ? served : BUILT_IN;
    return {
      root: new FieldShape(defined ?? own(kinds, type) ?? BUILT_IN_KINDS.get(key), types),
      isBuiltIn: isBuiltInKind(key),
      versionsAgree: custom?.versionsAgree ?? false,
    };
  }

  isDefinedByCrd(kind: KindKey): boolean {
    return this.definedBy.has(kind);
  }

  /** Returns the kinds that it touches, as `follow` does. */
  set(apiVersion: string, schema: Schema): KindKey[] {
    const earlier = this.served.get(apiVersion);
    if (deepEqual(earlier, schema)) return [];
    this.served.set(apiVersion, schema);
    return Object.keys({ ...earlier?.kinds, ...schema.kinds }).map(kindKeyOfType);
  }

  /** Takes note of a CRD that came, changed or went. Its schema is parsed only when a comparison needs it. */
  follow(id: ObjectId, object: KubeObject | undefined): KindKey[] {
    if (!isOfKind(id, CRD)) return [];
    const kinds = [...this.definedBy].flatMap(([kind, crd]) => (crd === id ? [kind] : []));
    for (const kind of kinds) this.definedBy.delete(kind);
    const spec = new Field(object).get('spec');
    const name = spec.get('names', 'kind').string;
    if (name !== undefined) {
      const kind = kindKey(spec.get('group').string, name);
      this.definedBy.set(kind, id);
      kinds.push(kind);
    }
    for (const kind of kinds) this.custom.delete(kind);
    return kinds;
  }

  private customKind(kind: KindKey): CustomKind | undefined {
    const crd = this.definedBy.get(kind);
    if (crd === undefined) return undefined;
    return getOrCreate(this.custom, kind, () => {
      const spec = new Field(this.bodyOf(crd)).get('spec');
      const versions = spec
        .itemsAt('versions')
        .map(
          (version) =>
            [version.get('name').string ?? '', shapeOfCustomKind(version.get('schema', 'openAPIV3Schema'))] as const,
        );
      return { versions: new Map(versions), versionsAgree: spec.get('conversion', 'strategy').string !== 'Webhook' };
    });
  }
}

function kindKeyOfType(type: string): KindKey {
  const slash = type.lastIndexOf('/');
  return kindKeyOf(type.slice(0, slash), type.slice(slash + 1));
}
