// Where a side has a full list of a kind, and so can prove that it lacks an object.
import { groupBy, unique } from '@/lib/k8s/collections';
import { apiGroupOf, CLUSTER_SCOPE, kindLabel, type KindKey } from '@/lib/k8s/identity';
import { own } from '@/lib/k8s/json';
import { CRD, EVENT, NAMESPACE } from '@/lib/k8s/kind-keys';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { EVERY_KIND, type Coverage } from '@/lib/k8s/source-event';
import type { Graph } from '@/lib/store/graph';

export type Sight = {
  /** For each kind, true if it is listed cluster-wide, or else the namespaces where it is listed. */
  listed: Record<KindKey, true | string[]>;
  /** The API groups that have CRDs. Undefined if the CRDs could not be listed. */
  customGroups?: string[];
  /** The kinds that lack a full, current list, grouped by the reason. */
  unlisted: Partial<Record<Coverage['status'], string[]>>;
};

/** No `namespaces` means the whole cluster. */
export function sightOf(graph: Graph, scope: Scope, namespaces: readonly string[]): Sight {
  const entries = graph.coverage.all();
  const covers = (kind: KindKey, namespace: string | null): boolean =>
    scope.allows(kind, namespace) && graph.coverage.isSynced(kind, namespace);
  const places =
    namespaces.length > 0
      ? namespaces
      : unique([...(scope.namespaces ?? []), ...entries.flatMap(({ namespace }) => namespace ?? [])]);
  // Coverage of all kinds proves nothing to a viewer who may list only some.
  const kinds = unique(entries.map(({ kind }) => kind)).filter(
    (kind) => kind !== EVERY_KIND || scope.key === EVERYTHING.key,
  );
  const crds = covers(CRD, null) ? graph.objects.select(CRD, null, []).flat() : undefined;

  const statusesOf = (kind: KindKey): Coverage['status'][] => {
    const isNamespaced = graph.coverage.resourceOf(kind)?.namespaced ?? graph.catalog.get(kind).namespaced;
    const wanted = namespaces.filter((name) => (name !== CLUSTER_SCOPE) === isNamespaced || kind === NAMESPACE);
    const asked = namespaces.length === 0 ? [null] : wanted.map((name) => (isNamespaced ? name : null));
    return asked.flatMap((namespace) =>
      scope.allows(kind, namespace) ? (graph.coverage.lookup(kind, namespace)?.status ?? 'forbidden') : 'forbidden',
    );
  };
  const gaps = kinds
    .filter((kind) => kind !== EVERY_KIND && kind !== EVENT && graph.catalog.get(kind).role !== 'bookkeeping')
    .flatMap((kind) => statusesOf(kind).flatMap((status) => (status === 'synced' ? [] : { kind, status })));
  return {
    listed: Object.fromEntries(
      kinds.map((kind) => [kind, covers(kind, null) || places.filter((namespace) => covers(kind, namespace))]),
    ),
    // A CRD's name is `plural.group`.
    customGroups: crds && unique(crds.map(({ name }) => name.slice(name.indexOf('.') + 1))),
    unlisted: Object.fromEntries(
      [...groupBy(gaps, ({ status }) => status)].map(([status, each]) => [
        status,
        unique(each.map(({ kind }) => kindLabel(kind))).sort(),
      ]),
    ),
  };
}

export function hasFullList({ listed }: Sight, kind: KindKey, namespace: string | null): boolean {
  const places = own(listed, kind) ?? own(listed, EVERY_KIND) ?? [];
  return places === true || (namespace !== null && places.includes(namespace));
}

/** A cluster without the CRD cannot list the kind, but provably has no such objects. */
export function lacksCrd({ listed, customGroups }: Sight, kind: KindKey): boolean {
  return own(listed, kind) === undefined && customGroups?.includes(apiGroupOf(kind)) === false;
}
