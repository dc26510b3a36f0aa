import { resolvedId } from '@/lib/analysis/releases/candidate-ids';
import { isSkippedByFlux } from '@/lib/analysis/releases/exemptions';
import { activeRecordsOf, HelmIndex, releaseIdOf, type HelmRecord } from '@/lib/analysis/releases/helm-index';
import { firstLine } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { isOfKind, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { isRecord } from '@/lib/k8s/json';
import { FLUX_KUSTOMIZATION } from '@/lib/k8s/kind-keys';
import { latestFirst, Ownership } from '@/lib/k8s/managed-fields';
import { isDeployTool, isHelm } from '@/lib/k8s/managers';
import { parseRecord } from '@/lib/k8s/nesting';
import type { Topology } from '@/lib/store/topology';
import { Declarations } from './declarations';
import { lastApplied } from './last-applied';
import type { Declaration, DesiredStateProvider } from './providers';
import { withUnresolvedVariables } from './unknown-values';

/** In any other status, Helm is still changing the objects or has removed them. */
const SETTLED = new Set(['deployed', 'failed']);

export function isSettled({ status }: HelmRecord): boolean {
  return SETTLED.has(status);
}

export const desiredFiles: DesiredStateProvider = {
  ids: (graph) => graph.index(Declarations).desired.ids(),
  has: (graph, id) => graph.index(Declarations).desired.has(id),
  declarationOf(topology, id, live) {
    const entries = topology.graph.index(Declarations).desired.at(id);
    const desired = entries.find(({ candidateIds }) => resolvedId(candidateIds, topology) === id);
    if (desired === undefined) return undefined;
    const { object, lines, candidateIds, origins, release, sharesNamespace, usesLookup, ...rest } = desired;
    const { hasOwnSettings, substituted, ...file } = rest;
    if (release !== undefined && isOfKind(release, FLUX_KUSTOMIZATION) && isSkippedByFlux(new Field(object)))
      return undefined;
    return {
      source: { type: 'file', ...file, line: firstLine(lines) },
      object: release === undefined ? withUnresolvedVariables(object, live) : object,
      lines,
      origins,
      usesLookup,
      renderedAs: hasOwnSettings ? undefined : release,
      substituted,
    };
  },
};

export const helmRecords: DesiredStateProvider = {
  isRecord: true,
  ids: (graph) => graph.index(HelmIndex).ids(),
  has: (graph, id) => graph.index(HelmIndex).has(id),
  declarationOf(topology, id, live) {
    const record = live && wasTakenOver(live) ? undefined : releaseOf(id, live, topology);
    if (record?.status !== 'failed') return record && (isSettled(record) ? fromHelm(id, record) : null);
    const [, deployed] = activeRecordsOf(topology, releaseIdOf(record));
    const earlier = deployed?.manifests.has(id) ? fromHelm(id, deployed) : undefined;
    return { ...fromHelm(id, record), afterFailure: { deployed: earlier?.object } };
  },
};

/** `ids` also lists applied objects with hand edits, which are compared without a declaration. */
export const lastAppliedAnnotation: DesiredStateProvider = {
  isRecord: true,
  ids: (graph) => graph.index(Declarations).selfDeclared.keys(),
  has: (graph, id) => graph.index(Declarations).selfDeclared.has(id),
  matchedSource: (graph, id) => (graph.index(Declarations).selfDeclared.get(id) ? 'last-applied' : undefined),
  declarationOf(_, __, live) {
    const applied = live && lastApplied(live);
    return applied && { source: { type: 'last-applied' }, object: applied };
  },
};

/** Argo CD or a Kustomization applied the object after Helm did, so the old Helm record no longer declares it. */
function wasTakenOver(live: KubeObject): boolean {
  const [latest] = latestFirst(Ownership.of(live).contentWriters).filter(({ manager }) => isDeployTool(manager));
  return latest !== undefined && !isHelm(latest.manager);
}

/** If two releases list an object, picks the one that the object's annotations name. */
function releaseOf(id: ObjectId, live: KubeObject | undefined, topology: Topology): HelmRecord | undefined {
  const records = topology.graph
    .index(HelmIndex)
    .at(id)
    .filter(({ status }) => status !== 'uninstalled')
    .filter(
      (record) => topology.get(record.id) && resolvedId(record.manifests.get(id)?.candidateIds ?? [], topology) === id,
    );
  const named = releaseNamedBy(live);
  return (
    records.find(({ release, namespace }) => release === named?.release && namespace === named.namespace) ?? records[0]
  );
}

export function releaseNamedBy(live: KubeObject | undefined): { release: string; namespace: string } | undefined {
  const annotations = new Field(live).get('metadata', 'annotations');
  const release = annotations.get('meta.helm.sh/release-name').string;
  const namespace = annotations.get('meta.helm.sh/release-namespace').string;
  return release === undefined || namespace === undefined ? undefined : { release, namespace };
}

function fromHelm(id: ObjectId, record: HelmRecord): Declaration {
  const { release, namespace, revision, status, watchedAt } = record;
  const object = parseRecord(record.manifests.get(id)?.text) ?? {};
  const labels = new Field(object).get('metadata', 'labels').value;
  // Helm overwrites this label, whatever the chart says.
  if (isRecord(labels) && 'app.kubernetes.io/managed-by' in labels) labels['app.kubernetes.io/managed-by'] = 'Helm';
  return { source: { type: 'helm', release, namespace, revision, status, record: record.id }, object, watchedAt };
}
