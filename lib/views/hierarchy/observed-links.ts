import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { EDGE_TYPES, type EdgeType } from '@/lib/k8s/edge-types';
import { parseId, type KindKey } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import { placeOf } from './census';

/** Objects of one kind have similar edges, and the page is recomputed on every change, so a sample is enough. */
const SAMPLE = 50;

export type KindLink = { type: EdgeType; to: KindKey[]; inferred?: true };

/** The arrows of a kind that Driftmap has no definition for, read from its objects' edges. */
export function observedLinks(db: ClusterView, kind: KindKey, namespace: string | undefined): KindLink[] {
  const edges = sampleOf(db, kind, namespace).flatMap(({ id }) => db.topology.outgoing(id));
  const verbs = Object.keys(EDGE_TYPES);
  return [...groupBy(edges, ({ type }) => type)]
    .sort(([a], [b]) => verbs.indexOf(a) - verbs.indexOf(b))
    .map(([type, group]) => ({
      type,
      to: unique(group.map(({ to }) => parseId(to).kindKey)).sort(),
      ...(group.every(({ inferred }) => inferred) && { inferred: true }),
    }));
}

function sampleOf(db: ClusterView, kind: KindKey, namespace: string | undefined): Summary[] {
  const place = placeOf(db, kind, namespace);
  const sample: Summary[] = [];
  for (const each of place === undefined ? [...db.counts.keys()].sort() : [place]) {
    if (sample.length === SAMPLE) break;
    if (!db.countsIn(each)?.has(kind)) continue;
    sample.push(...db.topology.list(kind, each).slice(0, SAMPLE - sample.length));
  }
  return sample;
}
