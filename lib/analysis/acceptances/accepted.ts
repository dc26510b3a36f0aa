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

/** The findings, with `accepted` on each that an acceptance covers, itself or through its cause. A cause comes first. */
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

/** Of what a person saw when they accepted it. It has no key, so that it holds on every replica. A masked value counts by its own keyed digest. */
export function valueDigest(db: ClusterView, finding: Finding): string {
  const { id, rule, object, severity, loop } = finding;
  const place = rule === 'drift' ? driftOf(db).get(object)?.result?.places?.[id] : undefined;
  // The value in a loop changes all the time, and that is what was accepted.
  const { declared, live } = loop ? { declared: null, live: null } : (place ?? finding);
  const value = JSON.stringify([severity, declared, live]);
  return db.topology.graph.index(Declarations).hash?.(value) ?? value;
}

/** The page's acceptances of the objects that the viewer may see, without their digests. */
export function visibleAcceptances(db: ClusterView): Acceptance[] {
  const { topology } = db;
  return [...acceptancesOf(db).stored.values()]
    .filter((each) => topology.allows(each.object) && !isFormer(topology, each))
    .map(({ digest, ...acceptance }) => acceptance);
}

/** A right in a namespace does not reach what was said in an earlier one of the same name. */
function isFormer({ scope }: Topology, { object, at }: Acceptance): boolean {
  const { kindKey, namespace } = parseId(object);
  return Date.parse(at) < (incarnationFor(scope, kindKey, namespace)?.createdAt ?? -Infinity);
}
