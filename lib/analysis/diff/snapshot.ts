// One side as plain, masked JSON, so that it can outlive its graph and be sent to another cluster's worker thread.
import type { Baseline } from '@/lib/analysis/drift/baselines/baseline';
import { comesByItself, isTopLevel } from '@/lib/analysis/drift/baselines/routine';
import { Declarations } from '@/lib/analysis/drift/declarations';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, isOfKind, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { isRecord } from '@/lib/k8s/json';
import { CONFIG_MAP, NAMESPACE, NODE, SECRET } from '@/lib/k8s/kind-keys';
import { REDACTED } from '@/lib/k8s/redaction';
import type { Scope } from '@/lib/k8s/scope';
import { formatTime } from '@/lib/k8s/text';
import type { Category } from '@/lib/k8s/vocabulary';
import type { Summary } from '@/lib/kinds/definition';
import type { Graph } from '@/lib/store/graph';
import { sightOf, type Sight } from './sight';
import type { DiffSource } from './types';

export type SnapshotObject = {
  id: ObjectId;
  category: Category;
  body: KubeObject;
  /** The cluster created the object without an owner reference, as with a StatefulSet's claims. */
  isGenerated: boolean;
  /** The ConfigMaps and Secrets that the object references. */
  uses: ObjectId[];
};

export type Snapshot = {
  info: DiffSource;
  objects: SnapshotObject[];
  /**
   * Owned objects are not compared, but they keep a same-named object on the other side from counting as "only" there.
   */
  owned: ObjectId[];
  sight: Sight;
  /** Problems with this snapshot, such as a file that could not be parsed. */
  problems: string[];
};

/** No `namespaces` means the whole cluster. One namespace can be paired with another. */
export type SnapshotRequest = { source: string; namespaces: readonly string[]; at?: number; problems?: string[] };

export function snapshotOf({ topology }: ClusterView, request: SnapshotRequest): Snapshot {
  const { namespaces } = request;
  const summaries =
    namespaces.length === 0
      ? topology.everythingIn(null)
      : namespaces.flatMap((name) => [
          ...topology.everythingIn(name),
          ...[topology.get(objectId(NAMESPACE, null, name)) ?? []].flat(),
        ]);
  return assemble(topology.graph, topology.scope, unique(summaries), request);
}

export function snapshotOfBaseline(baseline: Baseline, scope: Scope, request: SnapshotRequest): Snapshot {
  const { namespaces } = request;
  const isWanted = (id: ObjectId): boolean => {
    const { kindKey, namespace, name } = parseId(id);
    const homes = [namespace ?? CLUSTER_SCOPE, ...(kindKey === NAMESPACE ? [name] : [])];
    return scope.allows(kindKey, namespace) && (namespaces.length === 0 || homes.some((h) => namespaces.includes(h)));
  };
  const summaries = [...baseline.graph.ids()].filter(isWanted).flatMap((id) => baseline.get(id) ?? []);
  const snapshot = assemble(baseline.graph, scope, summaries, { ...request, at: baseline.info.at });
  return {
    ...snapshot,
    info: { ...snapshot.info, baseline: baseline.info.name },
    owned: baseline.ownedIds().filter(isWanted),
  };
}

/** The caller has already filtered `summaries` to the scope. */
function assemble(graph: Graph, scope: Scope, summaries: readonly Summary[], request: SnapshotRequest): Snapshot {
  const { source, namespaces, at, problems = [] } = request;
  const { policy } = graph.index(Declarations);
  const kinds = { definition: (kind: string) => graph.catalog.get(kind) };
  const objects = summaries.flatMap((summary): SnapshotObject[] => {
    const { id, kindKey, references } = summary;
    const body = kindKey !== NODE && isTopLevel(summary, kinds) ? graph.maskedBody(id) : undefined;
    if (body === undefined) return [];
    const named = references.flatMap((reference) => ('id' in reference ? reference.id : []));
    return [
      {
        id,
        category: graph.catalog.get(kindKey).category,
        body: trimmed(body, kindKey === SECRET),
        isGenerated: comesByItself(summary, body, policy),
        uses: unique(named.filter((each) => isOfKind(each, CONFIG_MAP) || isOfKind(each, SECRET))),
      },
    ];
  });
  return {
    info: { source, namespace: namespaces.length === 1 ? namespaces[0] : undefined, at: formatTime(at) },
    objects,
    owned: summaries.flatMap(({ id, owners }) => (owners.length > 0 ? id : [])),
    sight: sightOf(graph, scope, namespaces),
    problems,
  };
}

/** Drops the bulky parts that are never compared. A Secret keeps only its key names. */
function trimmed({ status, ...object }: KubeObject, isSecret: boolean): KubeObject {
  const { annotations } = object.metadata;
  const metadata = isRecord(annotations)
    ? {
        ...object.metadata,
        annotations: Object.fromEntries(Object.entries(annotations).filter(([key]) => key !== LAST_APPLIED)),
      }
    : object.metadata;
  if (!isSecret) return { ...object, metadata };
  const keys = ['data', 'stringData'].flatMap((part) => new Field(object).get(part).keys);
  const { stringData, ...secret } = object;
  return { ...secret, metadata, data: Object.fromEntries(keys.map((key) => [key, REDACTED])) };
}
