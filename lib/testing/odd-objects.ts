import fc from 'fast-check';
import { getOrCreate } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { idOf, parseId, splitKindKey, type KubeObject } from '@/lib/k8s/identity';
import { isRecord } from '@/lib/k8s/json';
import { CODED_KINDS, KindCatalog } from '@/lib/kinds/catalog';

/** The fields that a kind's rules were seen to read. Learning them spares a schema for each kind. */
type Shape = { members: Map<string, Shape>; item?: Shape };
const blank = (): Shape => ({ members: new Map() });

/** One interpreter reads all of the operators' tables, so a few of their kinds stand for the rest. */
const SAMPLES = [
  'example.com/Widget',
  'keda.sh/ScaledObject',
  'cilium.io/CiliumNetworkPolicy',
  'projectcalico.org/GlobalNetworkPolicy',
];
const KINDS = [...CODED_KINDS.filter(({ implied }) => !implied), ...SAMPLES.map((key) => new KindCatalog().get(key))];
const SEED = 20260101;
/** Deep enough for an item of a projected volume in a CronJob. */
const LEARNING_ROUNDS = 16;

const wrong = fc.constantFrom(
  undefined,
  null,
  7,
  -1,
  1e300,
  '',
  'constructor',
  true,
  [],
  [null],
  [[]],
  {},
  { a: null },
);
// Every object is named "a", so that references lead somewhere.
const plausible = fc.constantFrom('a', 'a', 'a', 'True', 'False', 'Ready', '2026-01-01T00:00:00Z', 0, 1, ['a'], {
  a: 'a',
});

function valuesOf({ members, item }: Shape): fc.Arbitrary<unknown> {
  const fitting = item
    ? fc.array(valuesOf(item), { minLength: 1, maxLength: 2 })
    : members.size > 0
      ? membersOf(members)
      : plausible;
  return fc.oneof({ arbitrary: fitting, weight: 5 }, { arbitrary: wrong, weight: 1 });
}

function membersOf(members: Shape['members']) {
  return fc.record(Object.fromEntries([...members].map(([key, shape]) => [key, valuesOf(shape)])));
}

function clustersOf(shapes: Map<string, Shape>): fc.Arbitrary<KubeObject[]> {
  const objects = KINDS.map(({ key, namespaced }) => {
    const { group, kind } = splitKindKey(key);
    const identity = { name: 'a', namespace: namespaced ? 'a' : undefined, uid: key, deletionTimestamp: undefined };
    return membersOf(getOrCreate(shapes, key, blank).members).map((body) => ({
      ...body,
      apiVersion: group === 'core' ? 'v1' : `${group}/v1`,
      kind,
      metadata: { ...(isRecord(body.metadata) && body.metadata), ...identity },
    }));
  });
  return fc.tuple(...objects).map((all) => JSON.parse(JSON.stringify(all)) as KubeObject[]);
}

function learnShapes(exercise: (objects: KubeObject[]) => unknown, rounds: number): Map<string, Shape> {
  const shapes = new Map<string, Shape>();
  const seen = new WeakMap<Field, Shape>();
  const shapeOf = (field: Field): Shape => {
    const root = field.value as KubeObject | undefined;
    const isRoot = !seen.has(field) && typeof root?.apiVersion === 'string' && field.path === '';
    return (isRoot ? shapes.get(parseId(idOf(root)).kindKey) : seen.get(field)) ?? blank();
  };
  const real = Object.create(null, Object.getOwnPropertyDescriptors(Field.prototype)) as Field;
  Field.prototype.get = function (this: Field, ...keys) {
    const child = real.get.apply(this, keys);
    seen.set(
      child,
      keys.reduce((shape, key) => getOrCreate(shape.members, key, blank), shapeOf(this)),
    );
    return child;
  };
  Field.prototype.items = function (this: Field, ...mergeKeys) {
    const shape = (shapeOf(this).item ??= blank());
    const items = real.items.apply(this, mergeKeys);
    for (const item of items) seen.set(item, shape);
    return items;
  };
  Field.prototype.with = function (this: Field, value) {
    const other = real.with.call(this, value);
    seen.set(other, shapeOf(this));
    return other;
  };
  try {
    for (let round = 0; round < rounds; round++) {
      fc.sample(clustersOf(shapes), { seed: SEED + round, numRuns: 1 }).forEach(exercise);
    }
  } finally {
    Object.defineProperties(Field.prototype, Object.getOwnPropertyDescriptors(real));
  }
  return shapes;
}

/**
 * Clusters with one object of every kind, in which any field that `exercise` reads may be absent, null or wrongly typed.
 * Sampled, not shrunk: a fault's own text says more than a counterexample of a hundred objects would.
 */
export function oddClusters(
  count: number,
  exercise: (objects: KubeObject[]) => unknown,
  depth = LEARNING_ROUNDS,
): KubeObject[][] {
  return fc.sample(clustersOf(learnShapes(exercise, depth)), { seed: SEED, numRuns: count });
}

/** The surroundings of the first sign that a rule threw, or put a value of the wrong type into a sentence. */
export function garbleIn(text: string): string[] {
  const at = text.search(/Could not be judged|undefined|NaN|\[object Object\]/);
  return at < 0 ? [] : [`…${text.slice(Math.max(0, at - 160), at + 160)}`];
}
