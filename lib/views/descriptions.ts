import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Field } from '@/lib/k8s/field';
import { fieldPattern, ITEM, stepsOf, type PathStep } from '@/lib/k8s/field-pattern';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { isRecord, type Json } from '@/lib/k8s/json';
import { CRD } from '@/lib/k8s/kind-keys';
import { explanationOf } from '@/lib/kinds/explanations';
import { query } from '@/lib/query/query';

const LONGEST = 2000;
const MOST_FIELDS = 500;
/** Every CRD repeats the same boilerplate for these. */
const UNDESCRIBED = new Set(['apiVersion', 'kind', 'metadata']);

/** What an object's kind is, and what its fields mean. */
export type Descriptions = {
  /** Driftmap's own sentences, else the schema's. */
  kind?: string;
  isFromSchema?: true;
  /** The kind's definition, if the viewer may see one. */
  crd?: ObjectId;
  /** From the schema, by `fieldPattern`. */
  fields: Record<string, string>;
};

/** A schema reduced to its descriptions. */
type Described = { text?: string; properties: Map<string, Described>; items?: Described; values?: Described };

/** A CRD may be a megabyte long, so it is parsed once for each write to it. */
const keptVersions = query((db: ClusterView, crd: string) => versionsOf(new Field(db.topology.body(crd)).get('spec')));

/** Describes the fields that the object has, and those of `alsoShown`, which it may lack. */
export function descriptionsOf(db: ClusterView, id: ObjectId, object: Json, alsoShown: string[]): Descriptions {
  const { kindKey } = parseId(id);
  const crd = definitions(db).get(kindKey);
  const schema = crd === undefined ? undefined : schemaOf(db, crd, new Field(object).get('apiVersion').string);
  const own = explanationOf(kindKey)?.text;
  const fields = new Map<string, string>();
  const note = (steps: PathStep[], { text }: Described): void => {
    if (text !== undefined && steps.length > 0 && fields.size < MOST_FIELDS) fields.set(fieldPattern(steps), text);
  };
  const walk = (value: Json | undefined, described: Described | undefined, steps: PathStep[]): void => {
    if (described === undefined) return;
    note(steps, described);
    if (Array.isArray(value)) for (const item of value) walk(item, childOf(described, ITEM), [...steps, ITEM]);
    else if (isRecord(value)) for (const key in value) walk(value[key], childOf(described, key), [...steps, key]);
  };
  for (const steps of alsoShown.map(stepsOf)) walk(undefined, steps.reduce(childOf, schema), steps);
  walk(object, schema, []);
  return {
    kind: own ?? schema?.text,
    isFromSchema: (own === undefined && schema?.text !== undefined) || undefined,
    crd,
    fields: Object.fromEntries(fields),
  };
}

function childOf(parent: Described | undefined, step: PathStep): Described | undefined {
  return step === ITEM ? parent?.items : (parent?.properties.get(step) ?? parent?.values);
}

const definitions = query(({ topology }: ClusterView): Map<KindKey, ObjectId> => {
  return new Map(
    topology.list(CRD, null).flatMap(({ id, facts }) => (facts.defines ? [[facts.defines.kind, id]] : [])),
  );
});

/** An object that is only referred to has no known version, so the CRD's first version is used. */
function schemaOf(db: ClusterView, crd: ObjectId, apiVersion: string | undefined): Described | undefined {
  const versions = keptVersions(db, crd);
  return apiVersion === undefined ? [...versions.values()][0] : versions.get(apiVersion.replace(/^.*\//, ''));
}

function versionsOf(spec: Field): Map<string, Described> {
  const entries = spec.itemsAt('versions').map((version): [string, Described] => {
    // Before apiextensions v1, one schema could serve every version.
    const holder = version.get('schema').exists ? version.get('schema') : spec.get('validation');
    const root = reduced(holder.get('openAPIV3Schema'));
    for (const key of UNDESCRIBED) root.properties.delete(key);
    return [version.get('name').string ?? '', root];
  });
  return new Map(entries);
}

function reduced(schema: Field): Described {
  const inner = (child: Field): Described | undefined => (isRecord(child.value) ? reduced(child) : undefined);
  const properties = schema.get('properties');
  return {
    text: tidied(schema.get('description').string),
    properties: new Map(properties.keys.map((key) => [key, reduced(properties.get(key))])),
    items: inner(schema.get('items')),
    values: inner(schema.get('additionalProperties')),
  };
}

/** Descriptions are mostly Go comments, wrapped at the width of their source. Paragraphs and list items keep their lines. */
function tidied(description: string | undefined): string | undefined {
  const text = description
    ?.slice(0, LONGEST)
    .trim()
    .replace(/\s+/g, (space: string, at: number, whole: string) => {
      const breaks = space.split('\n').length - 1;
      if (breaks > 1) return '\n\n';
      return breaks === 1 && /^[-*] /.test(whole.slice(at + space.length)) ? '\n' : ' ';
    });
  if (!text) return undefined;
  return (description?.length ?? 0) > LONGEST ? `${text}…` : text;
}
