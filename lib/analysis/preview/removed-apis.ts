// API versions that the cluster no longer serves, or that an upgrade would take away.
import { lastApplied } from '@/lib/analysis/drift/last-applied';
import { Declarations } from '@/lib/analysis/drift/declarations';
import { findingOf, type ClusterView, type Observation, type Rule } from '@/lib/analysis/health/cluster-view';
import { helmReleases, releaseIdOf } from '@/lib/analysis/releases/helm-index';
import { unique } from '@/lib/k8s/collections';
import { firstLine } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { idOf, kindKeyOf, nameWithKind, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import { minorOf, removalOf, REMOVALS, type Removal } from '@/lib/k8s/removed-apis';
import type { Finding } from '@/lib/k8s/wire';
import { query } from '@/lib/query/query';
import { DECLARED } from '@/lib/store/inputs';
import { crdOf } from '@/lib/store/kind-names';

/** `where` begins a sentence: "Helm release shop". */
export type Use = Pick<Finding, 'location' | 'managers' | 'related'> & {
  id: ObjectId;
  apiVersion: string;
  kind: string;
  where: string;
};

const unservedApi: Rule = {
  id: 'unserved-api',
  severity: 'warning',
  level: 'object',
  title: 'Manifests in an API version that is not served',
  summary: 'A --desired manifest or a Helm record is in an API version that the cluster no longer serves.',
  help: 'Move the manifest to a served version. Helm cannot upgrade such a release until its record is rewritten, as the mapkubeapis plugin does.',
  find: (db) => declaredUses(db).flatMap((use) => unserved(db, use) ?? []),
};
const removedApi: Rule = {
  id: 'removed-api',
  severity: 'warning',
  level: 'preview',
  title: 'APIs that an upgrade removes',
  summary: 'A manifest, a Helm record or a field manager uses an API version that the new Kubernetes does not serve.',
  help: 'Move each to the version that replaces it before the upgrade.',
};
export const REMOVED_API_RULES = [unservedApi, removedApi];

export function unserved(db: ClusterView, use: Use): Finding | undefined {
  const { apiVersion, kind, id, where } = use;
  const removal = removalOf(apiVersion, kind);
  if (isServed(db, use, removal)) return undefined;
  const served = removal ? removal.use : db.topology.resourceOf(kindKeyOf(apiVersion, kind))?.version;
  const message = `${where} has ${nameWithKind(id)} as ${apiVersion}, which the cluster does not serve${served ? `. Use ${served}` : ''}`;
  return findingFor(unservedApi, use, message);
}

/** `more` are the uses in manifests that are not in the graph. */
export function removedBy(db: ClusterView, minor: number, more: readonly Use[]): Finding[] {
  const kinds = REMOVALS.filter((each) => each.minor <= minor).flatMap(({ apiVersion, kind, use }) =>
    [apiVersion, use ?? apiVersion].map((each) => kindKeyOf(each, kind)),
  );
  const recorded = unique(kinds).flatMap((kind) =>
    db.topology.list(kind, null).flatMap(({ id }) => recordedUses(db, id)),
  );
  return [...more, ...declaredUses(db), ...recorded].flatMap((use) => {
    const removal = removalOf(use.apiVersion, use.kind);
    if (removal === undefined || removal.minor > minor) return [];
    // If the version is no longer served, the manager cannot still be using it.
    const isOver = use.managers !== undefined && !isServed(db, use, removal);
    const advice = removal.use === undefined ? 'Nothing replaces it' : `Use ${removal.use}`;
    const verb = use.managers ? 'wrote' : 'has';
    const message = `${use.where} ${verb} ${nameWithKind(use.id)} as ${use.apiVersion}, which Kubernetes 1.${removal.minor} removes. ${advice}`;
    return { ...findingFor(removedApi, use, message), ...(isOver && { severity: 'info' as const }) };
  });
}

function findingFor(
  rule: Rule,
  { id: object, where, apiVersion, related, location, managers }: Use,
  message: string,
): Finding {
  const observation: Observation = { object, key: where, field: 'apiVersion', declared: apiVersion, message };
  return {
    ...findingOf(rule, observation),
    ...(related && { related }),
    ...(location && { location }),
    ...(managers && { managers }),
  };
}

/** Assumes that the version is served, unless there is evidence against it. */
function isServed(db: ClusterView, { apiVersion, kind }: Use, removal: Removal | undefined): boolean {
  const { topology } = db;
  const [key, version] = [kindKeyOf(apiVersion, kind), apiVersion.slice(apiVersion.indexOf('/') + 1)];
  const crd = removal ? undefined : crdOf(topology, key);
  if (crd) return servedByCrd(db, crd.id).includes(version);
  const versions = topology.resourceOf(key)?.versions;
  if (removal === undefined) return versions?.includes(version) ?? true;
  const isDiscovered = topology.resourceOf(NODE)?.versions !== undefined;
  return isDiscovered ? (versions?.includes(version) ?? false) : leastMinor(db) < removal.minor;
}

const servedByCrd = query(({ topology }: ClusterView, id: ObjectId): string[] => {
  const spec = new Field(topology.body(id)).get('spec');
  const served = spec.itemsAt('versions').filter((each) => each.get('served').value !== false);
  return [spec.get('version'), ...served.map((each) => each.get('name'))].flatMap(({ string }) => string ?? []);
});

/** Files have no discovery, but an API server is never older than a kubelet. */
const leastMinor = query(({ topology }: ClusterView): number => {
  const [node] = topology.list(NODE, null);
  const version = new Field(node && topology.body(node.id)).get('status', 'nodeInfo', 'kubeletVersion').string;
  return minorOf(version ?? '') ?? 0;
});

/**
 * The declarations that are not in their kind's preferred version. This filter skips nearly all without parsing them.
 */
const declaredUses = query(({ topology }: ClusterView): Use[] => {
  topology.read(DECLARED);
  const { desired } = topology.graph.index(Declarations);
  const files = unique(desired.ids().flatMap((id) => desired.at(id))).map(({ object, file, lines }): Use => ({
    ...useOf(object),
    where: file,
    location: { file, line: firstLine(lines) },
  }));
  const records = helmReleases(topology).flatMap((record) =>
    [...record.manifests].flatMap(([id, { candidateIds, text }]): Use[] => {
      const { kindKey, group } = parseId(id);
      const preferred = `${group === 'core' ? '' : `${group}/`}${topology.resourceOf(kindKey)?.version ?? 'v1'}`;
      if (id !== candidateIds[0] || text.includes(`"apiVersion":"${preferred}","kind":"${parseId(id).kind}"`))
        return [];
      return [
        {
          ...useOf(JSON.parse(text) as KubeObject),
          where: `Helm release ${record.release}`,
          related: [releaseIdOf(record)],
        },
      ];
    }),
  );
  return [...files, ...records].filter(({ id }) => topology.allows(id));
});

export function useOf(object: KubeObject): Pick<Use, 'id' | 'apiVersion' | 'kind'> {
  return { id: idOf(object), apiVersion: object.apiVersion, kind: object.kind };
}

function recordedUses({ topology }: ClusterView, id: ObjectId): Use[] {
  const object = topology.body(id);
  if (object === undefined) return [];
  const { kind } = object;
  const writers = new Field(object)
    .itemsAt('metadata', 'managedFields')
    .map(({ stringMap: { manager = 'unknown', apiVersion = '' } }) => ({ manager, apiVersion }));
  const applied = new Field(lastApplied(object)).get('apiVersion').string;
  const isTold = writers.some(({ apiVersion }) => apiVersion === applied);
  return [
    ...writers.map(({ manager, apiVersion }) => ({ id, kind, apiVersion, where: manager, managers: [manager] })),
    ...(applied === undefined || isTold
      ? []
      : [{ id, kind, apiVersion: applied, where: 'kubectl apply', managers: ['kubectl'] }]),
    // A manifest, or a dump of an old cluster.
    ...(topology.get(id)?.applied === false || (writers.length === 0 && applied === undefined)
      ? [{ id, kind, apiVersion: object.apiVersion, where: 'The source' }]
      : []),
  ];
}
