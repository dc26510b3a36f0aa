import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { nameWithKind, objectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import type { OwnerReference, Summary } from '@/lib/kinds/definition';
import { ownerNamespace } from './owners';

/** A grace period, because the garbage collector has a queue and a dump's lists are taken at different times. */
export const COLLECTION_MS = 120_000;

/** The objects whose owners are all provably gone. */
export function orphans({ topology, cache }: ClusterView): Finding[] {
  const findings: Finding[] = [];
  const isGone = (summary: Summary, { kind }: OwnerReference): boolean =>
    topology.covers(kind, ownerNamespace(topology, summary, kind));

  for (const group of controlOf(topology).danglingOwners()) {
    if (!topology.covers(group.owner, ownerNamespace(topology, group, group.owner))) continue;
    for (const [id, { since, wasWatched }] of group.members) {
      const isOverdue = cache.reached(since + COLLECTION_MS);
      const summary = wasWatched && !isOverdue ? undefined : topology.get(id);
      const owner = summary?.owners[0];
      if (!summary?.applied || owner === undefined || summary.health.state === 'terminating') continue;
      if (!summary.owners.every((each) => isGone(summary, each))) continue;
      if (!isOverdue && !cache.reached((summary.createdAt ?? 0) + COLLECTION_MS)) continue;
      const ownerId = objectId(owner.kind, ownerNamespace(topology, summary, owner.kind), owner.name);
      const fate = topology.get(ownerId) ? 'has been replaced by another of that name' : 'does not exist';
      const rest = isOverdue ? ', and the garbage collector has not removed it' : '';
      findings.push({
        id: `orphan ${id}`,
        rule: 'orphan',
        // A newly seen orphan may be about to be garbage collected.
        severity: isOverdue ? 'warning' : 'info',
        object: id,
        message: `${nameWithKind(id)} is an orphan: its owner, ${nameWithKind(ownerId)}, ${fate}${rest}`,
        field: 'metadata.ownerReferences',
        related: [ownerId],
      });
    }
  }
  return findings;
}
