// A kind that cannot be listed is still drawn wherever other objects name one, as a pod names its DaemonSet.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { isOfKind, splitKindKey, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { pluralOf } from '@/lib/k8s/text';
import type { Shown } from '@/lib/learn/model';
import { query } from '@/lib/query/query';
import { countOf } from './objects';
import { link, paragraph, say, series } from './words';

/** The objects that a namespace's objects refer to, but that are not in the graph. */
const namedIn = query(({ wiring: { topology } }: ClusterView, namespace: string): ObjectId[] => {
  const named = topology
    .everythingIn(namespace)
    .flatMap(({ id, references }) => [
      ...topology.ownerEdges(id).map(({ from }) => from),
      ...references.flatMap((reference) => ('id' in reference && !reference.ifPresent ? reference.id : [])),
    ]);
  return unique(named).filter((id) => topology.get(id) === undefined);
});

/**
 * Describes a kind that is known only from references. Undefined if an object of it can be read, or none is referred
 * to.
 */
export function namedOnly(db: ClusterView, kind: KindKey): Shown | undefined {
  if (db.topology.covers(kind, null) || countOf(db, kind) > 0) return undefined;
  const ids = unique([...db.counts.keys()].flatMap((namespace) => namedIn(db, namespace)))
    .filter((id) => isOfKind(id, kind) && db.presence(id) === 'unseen')
    .sort();
  const [first] = ids;
  if (first === undefined) return undefined;
  const noun = splitKindKey(kind).kind;
  return {
    text: paragraph(
      say`${pluralOf(noun)} cannot be read from here, but other objects name ${String(ids.length)}: ${series(ids.map(link))}.`,
    ),
    place: { focus: first, lens: db.topology.dependents(first).length > 0 ? 'ownership' : undefined },
    lit: [first],
    lacking: 'unseen',
  };
}
