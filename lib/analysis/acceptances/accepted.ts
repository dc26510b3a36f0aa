import { Declarations } from '@/lib/analysis/drift/declarations';
import { driftOf } from '@/lib/analysis/drift/drift-table';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { parseId } from '@/lib/k8s/identity';
import { incarnationFor } from '@/lib/k8s/scope';
import type { Accepted, Finding } from '@/lib/k8s/wire';
import type { Topology } from '@/lib/store/topology';
import { Acceptances, ACCEPTANCES, type Acceptance } from './acceptances';

function acceptancesOf({ topology }: ClusterView): Acceptances {
  topology.read(ACCEPTANCES);
  return topology.graph.index(Acceptances);
}

export function isAnyAccepted(db: ClusterView): boolean {
  return !acceptancesOf(db).isEmpty;
}

/** Sets `accepted` on each finding that is accepted, or whose cause is. Causes must come before their symptoms. */
export function withAcceptances(db: ClusterView, findings: Finding[]): Finding[] {
  if (!isAnyAccepted(db)) return findings;
  const known = new Map<string | undefined, Accepted>();
  return findings.map((finding) => {
    const accepted = acceptanceOf(db, finding) ?? known.get(finding.cause);
    if (accepted === undefined) return finding;
    known.set(finding.id, accepted);
    return { ...finding, accepted };
  });
}

function acceptanceOf(db: ClusterView, finding: Finding): Accepted | undefined {
  const acceptances = acceptancesOf(db);
  const stored = acceptances.stored.get(finding.id);
  const holds = stored && !isFormer(db.topology, stored) && stored.digest === valueDigest(db, finding);
  const found = holds ? stored : acceptances.ruleFor(finding);
  if (found === undefined) return undefined;
  const { reason, by, until } = found;
  return { reason, ...(by && { by }), ...(until && { until }), ...(holds && { at: stored.at }) };
}

/**
 * Hashes the values that a person accepted. The hash has no key, so every replica computes the same one. A masked value
 * is represented by its keyed digest.
 */
export function valueDigest(db: ClusterView, finding: Finding): string {
  const { id, rule, object, severity, loop } = finding;
  const place = rule === 'drift' ? driftOf(db).get(object)?.result?.places?.[id] : undefined;
  // A looping field changes all the time, so its value is left out of the hash.
  const { declared, live } = loop ? { declared: null, live: null } : (place ?? finding);
  const value = JSON.stringify([severity, declared, live]);
  return db.topology.graph.index(Declarations).hash?.(value) ?? value;
}

/** The acceptances made in the dashboard, for the objects that the viewer may see, without their digests. */
export function visibleAcceptances(db: ClusterView): Acceptance[] {
  const { topology } = db;
  return [...acceptancesOf(db).stored.values()]
    .filter((each) => topology.allows(each.object) && !isFormer(topology, each))
    .map(({ digest, ...acceptance }) => acceptance);
}

/** Rights in a namespace do not cover acceptances from a deleted namespace of the same name. */
function isFormer({ scope }: Topology, { object, at }: Acceptance): boolean {
  const { kindKey, namespace } = parseId(object);
  return Date.parse(at) < (incarnationFor(scope, kindKey, namespace)?.createdAt ?? -Infinity);
}
