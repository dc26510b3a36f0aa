import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { keyPath } from '@/lib/k8s/field';
import type { ObjectId } from '@/lib/k8s/identity';
import { isRecord, type JsonObject } from '@/lib/k8s/json';
import { claimsOf, entriesOf } from './index/cohorts';
import type { Activity } from './roster';
import type { ControllerDetail } from './types';

const SAMPLES_PER_KIND = 4;
const MOST_PATHS = 40;

/** The fields that a controller owns, sampled from a few objects of each kind across as many cohorts as possible. */
export function fieldsOf(db: ClusterView, { cohorts }: Activity): ControllerDetail['fields'] {
  const entries = [...groupBy(cohorts, ({ cohort }) => cohort.pattern.kind)].map(([kind, ofKind]) => {
    const each = Math.ceil(SAMPLES_PER_KIND / ofKind.length);
    const samples = ofKind
      .toSorted((a, b) => b.cohort.count - a.cohort.count)
      .flatMap(({ cohort, shares }) => firstOf(cohort.places, each).map((id) => ({ id, shares })))
      .slice(0, SAMPLES_PER_KIND);
    const paths = samples.flatMap(({ id, shares }) => {
      const object = db.topology.body(id);
      const isOwn = (entry: JsonObject): boolean =>
        claimsOf(entry).some((claim) =>
          shares.some(({ manager, part }) => claim.manager === manager && claim.part === part),
        );
      return (object ? entriesOf(object) : []).filter(isOwn).flatMap(({ fieldsV1 }) => pathsIn(fieldsV1, '', 2));
    });
    const examples = samples
      .map(({ id }) => id)
      .sort()
      .map((id) => db.node(id));
    return [kind, { paths: unique(paths).sort().slice(0, MOST_PATHS), examples }] as const;
  });
  return Object.fromEntries(entries);
}

function firstOf(places: readonly ReadonlySet<ObjectId>[], most: number): ObjectId[] {
  const found: ObjectId[] = [];
  for (const ids of places) {
    for (const id of ids) if (found.push(id) >= most) return found;
  }
  return found;
}

/** Paths as deep as `spec.replicas`. ConfigMap and Secret keys vary between objects, so they are left out. */
function pathsIn(fields: JsonObject[string], path: string, depth: number): string[] {
  const below = Object.entries(isRecord(fields) ? fields : {}).filter(([step]) => step.startsWith('f:'));
  if (depth === 0 || below.length === 0 || /^(data|binaryData|stringData)$/.test(path))
    return path === '' ? [] : [path];
  return below.flatMap(([step, inner]) => pathsIn(inner, keyPath(path, step.slice(2)), depth - 1));
}
