import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { releaseAbove } from '@/lib/analysis/releases/membership';
import { groupBy } from '@/lib/k8s/collections';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { own } from '@/lib/k8s/json';
import { compareText } from '@/lib/k8s/text';
import { labelsOf } from './filter';
import type { Card, Frame, Grouping, Lens, MapView } from './map-view';

/** The frame of the pods that are not scheduled. */
export const NO_NODE = 'No Node';

const LABEL = 'label:';
const MOST_LABELS_OFFERED = 10;
/** Labels whose value a controller generates for each object, which are useless for grouping. */
const GENERATED = /(-hash|-uid|\/metadata\.name|\/pod-name|\/pod-index|-generation)$/;

function labelKeyOf(group: Grouping): string | undefined {
  return group.startsWith(LABEL) ? group.slice(LABEL.length) : undefined;
}

export function canGroup(level: MapView['level'], lens: Lens, group: Grouping): boolean {
  if (level === 'cluster') return labelKeyOf(group) !== undefined;
  return level === 'namespace' && (group !== 'node' || lens === 'relationships');
}

/** The key of an object's frame: a release's id, or `team=payments`. `nodeMap` frames its own cards. */
export function frameKeyOf(db: ClusterView, group: Grouping, id: ObjectId): string | undefined {
  if (group === 'release') return releaseAbove(db.topology, id);
  const key = labelKeyOf(group);
  const value = key === undefined ? undefined : own(labelsOf(db, id), key);
  return value === undefined ? undefined : `${key ?? ''}=${value}`;
}

export function frameOf(db: ClusterView, group: Grouping, key: string): Frame {
  return labelKeyOf(group) !== undefined || key === NO_NODE
    ? { title: key }
    : { title: nameWithKind(key), node: db.node(key) };
}

/** A strip of pods has no object of its own, and goes with its first pod. */
export function subjectOf({ id, pods }: Card): ObjectId | undefined {
  return id ?? (pods?.dots[0] ?? pods?.out[0])?.id;
}

export function groupingsOf(db: ClusterView, level: MapView['level'], lens: Lens, cards: readonly Card[]): Grouping[] {
  if (level !== 'cluster' && level !== 'namespace') return [];
  const keys = cards.flatMap((card) => subjectOf(card) ?? []).flatMap((id) => Object.keys(labelsOf(db, id)));
  const labels = [...groupBy(keys, String)]
    .filter(([key]) => !GENERATED.test(key))
    .sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || compareText(a, b))
    .slice(0, MOST_LABELS_OFFERED)
    .map(([key]): Grouping => `${LABEL}${key}`);
  return (['release', 'node', ...labels] satisfies Grouping[]).filter((group) => canGroup(level, lens, group));
}
