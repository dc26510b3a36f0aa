import { objectId, splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { CRD } from '@/lib/k8s/kind-keys';
import { pluralOf } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';
import type { Topology, TopologyDb } from './topology';

/** The plural by which the API serves a kind: from discovery, else the catalog, else the usual rule. */
export function resourceNameOf(topology: Topology, key: KindKey): string {
  const known = topology.resourceOf(key)?.plural ?? topology.definition(key).plural;
  return known ?? pluralOf(splitKindKey(key).kind.toLowerCase());
}

/** The CRD that defines a kind, if it can be seen. */
export function crdOf(topology: Topology, key: KindKey): Summary | undefined {
  return topology.get(objectId(CRD, null, `${resourceNameOf(topology, key)}.${splitKindKey(key).group}`));
}

/** Every word by which kubectl knows a kind, in lower case: deployment, deployments, deploy, deployments.apps. */
export const kindAliases = query((db: TopologyDb, key: KindKey): ReadonlySet<string> => {
  const { group, kind } = splitKindKey(key);
  const { shortNames = [] } = db.topology.definition(key);
  const resource = db.topology.resourceOf(key);
  const names = [
    kind.toLowerCase(),
    resourceNameOf(db.topology, key),
    ...shortNames,
    ...(resource?.shortNames ?? []),
    ...(namesInDefinitions(db).get(key) ?? []),
  ];
  return new Set(names.flatMap((name) => [name, `${name}.${group}`]));
});

/** Kind names from CRDs, for file sources, which have no API discovery. */
const namesInDefinitions = query(({ topology }: TopologyDb): Map<KindKey, readonly string[]> => {
  const defined = topology.list(CRD, null).flatMap(({ facts }) => facts.defines ?? []);
  return new Map(defined.map(({ kind, names }) => [kind, names]));
});
