import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate, unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, objectId, splitKindKey, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { CRD } from '@/lib/k8s/kind-keys';
import { equalitySelector, formatSelector, matches } from '@/lib/k8s/selector';
import { KNOWN_KINDS } from '@/lib/kinds/catalog';
import type { Lack, Span } from '@/lib/learn/model';
import { query } from '@/lib/query/query';
import { kindAliases } from '@/lib/store/kind-names';
import type { Target } from './format';

/** Either objects, or why there are none. */
export type Found = { ids: ObjectId[]; lack?: { why: Lack; sentence: Span[] } };

/** Resolves a target within the viewer's rights. The result never depends on objects that the viewer may not see. */
export function find(db: ClusterView, target: Target, stepNamespace: string | undefined): Found {
  const namespace = target.namespace === undefined ? stepNamespace : (target.namespace ?? CLUSTER_SCOPE);
  const kinds = target.kind.includes('/') ? [target.kind] : kindsByAlias(db).get(target.kind.toLowerCase());
  const answers = (kinds ?? []).map((kind) => findOfKind(db, kind, target, namespace));
  // Several kinds may share a name. Absence is claimed only if it holds for all of them.
  const best = answers.find(({ lack }) => !lack) ?? answers.find(({ lack }) => lack?.why === 'unseen') ?? answers[0];
  return best ?? lacking('unseen', ['No kind called ', { code: target.kind }, ' can be seen here.']);
}

/** Driftmap's own kinds come first, so that Service is the core one. */
const kindsByAlias = query((db: ClusterView): Map<string, KindKey[]> => {
  const { topology } = db;
  const kinds = unique([
    ...KNOWN_KINDS.map(({ key }) => key),
    ...topology.list(CRD, null).flatMap(({ facts }) => facts.defines?.kind ?? []),
    ...topology.coverage().flatMap(({ kind, resource }) => (resource && topology.allowsKind(kind) ? [kind] : [])),
    ...[...db.totals.byKind.keys()].sort(),
  ]);
  const byAlias = new Map<string, KindKey[]>();
  for (const kind of kinds) for (const alias of kindAliases(db, kind)) getOrCreate(byAlias, alias, () => []).push(kind);
  return byAlias;
});

function findOfKind(db: ClusterView, kind: KindKey, { name, labels }: Target, given: string | undefined): Found {
  const { topology } = db;
  const definition = topology.definition(kind);
  const isNamespaced = topology.resourceOf(kind)?.namespaced ?? definition.namespaced;
  const place = isNamespaced ? given : CLUSTER_SCOPE;
  const selector = equalitySelector(labels ?? {});
  const id = name === undefined || place === undefined ? undefined : objectId(kind, place, name);
  if (id !== undefined && definition.implied && topology.isNamed(id)) return { ids: [id] };

  const within = (where: string | undefined): ObjectId[] => {
    const candidates =
      name === undefined || where === undefined
        ? topology.list(kind, where ?? null, selector)
        : [topology.get(objectId(kind, where, name)) ?? []].flat();
    return candidates
      .filter((each) => (name ?? each.name) === each.name && matches(selector, each.labels))
      .map(({ id }) => id);
  };
  // Also try the cluster scope, since files may not say that a custom kind is cluster-scoped.
  const ids = [within(place), within(CLUSTER_SCOPE)].find((some) => some.length > 0);
  if (ids) return { ids };

  const namespace = place === undefined || place === CLUSTER_SCOPE ? null : place;
  const subject: Span[] = [
    splitKindKey(kind).kind,
    ...(name === undefined ? [] : [' ', { code: name }]),
    ...(selector.length === 0 ? [] : [' labelled ', { code: formatSelector(selector) }]),
    ...(namespace === null ? [] : [' in ', { code: namespace }]),
  ];
  if (definition.implied) return lacking('unseen', ['Nothing that can be seen here names the ', ...subject, '.']);
  if (topology.covers(kind, namespace)) {
    return lacking(name === undefined ? 'none' : 'gone', ['There is no ', ...subject, '.']);
  }
  const why =
    WHY_UNSEEN[topology.coverageOf(kind, namespace)?.status ?? ''] ?? 'this source has no full list of that kind';
  return lacking('unseen', ['No ', ...subject, ` can be seen: ${why}. There may or may not be one.`]);
}

const WHY_UNSEEN: Partial<Record<string, string>> = {
  forbidden: 'these credentials may not list that kind there',
  syncing: 'that kind is still being listed',
  stale: 'the watch of that kind is broken',
};

function lacking(why: Lack, sentence: Span[]): Found {
  return { ids: [], lack: { why, sentence } };
}
