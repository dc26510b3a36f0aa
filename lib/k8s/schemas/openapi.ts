import { Field } from '@/lib/k8s/field';
import { deepEqual, type Json } from '@/lib/k8s/json';
import type { Schema, Shape, ShapeRef } from '@/lib/k8s/schema';

const REF_PREFIX = '#/components/schemas/';
const QUANTITY_TYPE = 'io.k8s.apimachinery.pkg.api.resource.Quantity';
/** A CRD has no Quantity type, so quantities are recognized by the pattern that controller-gen writes for them. */
const QUANTITY_PATTERN = '[KMGTPE]i';

/** Reduces one document of `/openapi/v3` to the kinds that it serves and the types that they use. */
export function schemaOfOpenApi(document: Json): Schema {
  const definitions = new Field(document).get('components', 'schemas');
  const schema: Schema = { kinds: {}, types: {} };
  const resolve = (name: string): ShapeRef => {
    if (name === QUANTITY_TYPE) return { quantity: true };
    const definition = definitions.get(name);
    if (!definition.get('properties').exists) return {};
    const short = name.replace(/^io\.k8s\.(.*\.pkg\.apis|api)\./, '');
    if (!Object.hasOwn(schema.types, short)) {
      // Register a placeholder first, since types can be recursive.
      schema.types[short] = {};
      schema.types[short] = shapeOf(definition, resolve, definition.get('x-kubernetes-group-version-kind').exists);
    }
    return short;
  };
  for (const name of definitions.keys) {
    const metadata = definitions.get(name, 'properties', 'metadata');
    if (!referenceOf(metadata)?.endsWith('.ObjectMeta')) continue;
    for (const served of definitions.itemsAt(name, 'x-kubernetes-group-version-kind')) {
      const { group, version, kind } = served.stringMap;
      schema.kinds[[group, version, kind].filter(Boolean).join('/')] = resolve(name);
    }
  }
  return schema;
}

/** The shape of one version of a custom kind, from its `openAPIV3Schema`. */
export function shapeOfCustomKind(definition: Field): Shape {
  return shapeOf(definition, undefined, true);
}

function referenceOf(node: Field): string | undefined {
  return (node.get('$ref').string ?? node.itemsAt('allOf')[0]?.get('$ref').string)?.slice(REF_PREFIX.length);
}

/** A CRD has no references, and so no `resolve`. */
function shapeOf(node: Field, resolve: ((name: string) => ShapeRef) | undefined, isKind = false): Shape {
  const inner = (child: Field): ShapeRef => {
    const name = referenceOf(child);
    return name === undefined ? shapeOf(child, resolve) : (resolve?.(name) ?? {});
  };
  const shape: Shape = {};
  const properties = node.get('properties');
  if (properties.keys.length > 0) {
    const all = properties.keys.map(
      (key) => [key, isKind && key === 'status' ? {} : inner(properties.get(key))] as const,
    );
    const isPlain = ([key, ref]: (typeof all)[number]): boolean => deepEqual(ref, {}) && !key.includes(' ');
    const fields = all.filter((entry) => !isPlain(entry));
    shape.plain = all.flatMap((entry) => (isPlain(entry) ? [entry[0]] : [])).join(' ');
    if (fields.length > 0) shape.fields = Object.fromEntries(fields);
    const keepsMore = ['x-kubernetes-preserve-unknown-fields', 'x-kubernetes-embedded-resource'];
    if (keepsMore.some((flag) => node.get(flag).isTrue)) shape.open = true;
  } else if (node.get('additionalProperties').exists) shape.values = inner(node.get('additionalProperties'));
  if (node.get('items').exists) Object.assign(shape, { items: inner(node.get('items')) }, mergingOf(node));
  if (node.get('x-kubernetes-map-type').string === 'atomic') shape.atomic = true;
  if (node.get('pattern').string?.includes(QUANTITY_PATTERN)) shape.quantity = true;
  const fallback = node.get('default').value;
  // Built-in schemas give every required string the default "", which is ignored. In a CRD that default is deliberate,
  // as for a backendRef's group.
  if (fallback !== undefined && (fallback !== '' || resolve === undefined) && !deepEqual(fallback, {}))
    shape.default = fallback;
  return shape;
}

/** Prefers `x-kubernetes-list-type`. The patch merge key, which omits a port's protocol, is for older clusters. */
function mergingOf(list: Field): Pick<Shape, 'keys' | 'set'> {
  const type = list.get('x-kubernetes-list-type').string;
  if (type === 'map') return { keys: list.get('x-kubernetes-list-map-keys').strings };
  if (type === 'set') return { set: true };
  if (type !== undefined || !list.get('x-kubernetes-patch-strategy').string?.includes('merge')) return {};
  const key = list.get('x-kubernetes-patch-merge-key').string;
  return key === undefined ? { set: true } : { keys: [key] };
}
