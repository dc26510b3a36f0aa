// Builds the workload table at the top of a comparison.
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { containersOf } from '@/lib/kinds/workloads/template/containers';
import type { KeyedSide } from './pairing';
import type { SnapshotObject } from './snapshot';
import type { DiffField, WorkloadCell, WorkloadRow } from './types';

const POD_SPECS = [['spec', 'template', 'spec'], ['spec', 'jobTemplate', 'spec', 'template', 'spec'], ['spec']];
const CONTAINER = String.raw`\.(?:containers|initContainers)\[[^\]]*]`;
const COLUMNS = {
  image: new RegExp(`${CONTAINER}(\\.image)?$`),
  replicas: /^spec\.replicas$/,
  resources: new RegExp(`${CONTAINER}\\.resources\\b`),
};
const CONFIG = new RegExp(
  `(?:${CONTAINER}\\.(envFrom|env|args|command|volumeMounts)|\\.(volumes))\\b(?:\\[name=([^\\]]*)])?`,
);

export type Member = { object: SnapshotObject; side: KeyedSide };
/** The result of comparing a ConfigMap or Secret that a side references. */
export type Outcome = (id: ObjectId, side: KeyedSide) => 'same' | 'differs' | 'unseen';

/** Undefined for an object without a pod template. */
export function workloadRow(
  left: Member,
  right: Member,
  fields: DiffField[],
  outcome: Outcome,
): WorkloadRow | undefined {
  if (podSpecIn(left) === undefined && podSpecIn(right) === undefined) return undefined;
  const cell = (column: keyof typeof COLUMNS, linesOf: (member: Member) => string[]): WorkloadCell => ({
    left: linesOf(left),
    right: linesOf(right),
    differs: fields.some(({ field }) => COLUMNS[column].test(field)),
  });
  const used = (wanted: ReturnType<Outcome>): string[] => {
    const found = [left, right].flatMap(({ object, side }) =>
      object.uses.filter((id) => outcome(id, side) === wanted).map((id) => [side.keyOf(id), nameWithKind(id)] as const),
    );
    return [...new Map(found).values()];
  };
  const settings = fields.flatMap(({ field }) => {
    const match = CONFIG.exec(field);
    return match ? match.slice(1).filter(Boolean).join(' ') : [];
  });
  const patterns = [...Object.values(COLUMNS), CONFIG];
  return {
    left: left.object.id,
    right: right.object.id,
    image: cell('image', (member) => containersIn(member).flatMap(({ field }) => field.get('image').string ?? [])),
    replicas: cell('replicas', replicasOf),
    resources: cell('resources', resourcesOf),
    config: unique([...settings, ...used('differs')]),
    unseenConfig: used('unseen'),
    otherFields: fields.filter(({ field }) => !patterns.some((pattern) => pattern.test(field))).length,
  };
}

export function workloadDiffers({ image, replicas, resources, config, otherFields }: WorkloadRow): boolean {
  return image.differs || replicas.differs || resources.differs || config.length + otherFields > 0;
}

function podSpecIn({ object }: Member): Field | undefined {
  return POD_SPECS.map((path) => new Field(object.body).get(...path)).find(
    (spec) => spec.itemsAt('containers').length > 0,
  );
}

function containersIn(member: Member): ReturnType<typeof containersOf> {
  const spec = podSpecIn(member);
  return spec ? containersOf(spec) : [];
}

function replicasOf({ object, side }: Member): string[] {
  const replicas = new Field(object.body).get('spec', 'replicas').number;
  if (side.isAutoscaled(object.id)) return [replicas === undefined ? 'autoscaled' : `${replicas} (autoscaled)`];
  return replicas === undefined ? [] : [String(replicas)];
}

/** A line for each resource: "cpu 100m/1" is its request, then its limit. */
function resourcesOf(member: Member): string[] {
  const containers = containersIn(member);
  return containers.flatMap(({ name, field }) => {
    const requests = field.get('resources', 'requests').stringMap;
    const limits = field.get('resources', 'limits').stringMap;
    const owner = containers.length > 1 ? `${name}: ` : '';
    return Object.keys({ ...requests, ...limits })
      .sort()
      .map((resource) => `${owner}${resource} ${requests[resource] ?? '-'}/${limits[resource] ?? '-'}`);
  });
}
