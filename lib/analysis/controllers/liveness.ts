import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { readinessOf } from '@/lib/analysis/health/readiness';
import { CLUSTER_SCOPE, nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { LEASE, NODE, POD } from '@/lib/k8s/kind-keys';
import { totalOf } from '@/lib/k8s/state-counts';
import { counted, formatTime } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { podsOf } from '@/lib/store/family';
import { KUBELET } from './built-in';
import type { Lease } from './index/leases';
import type { Profile } from './profile';
import type { Liveness } from './types';

/** A leader that steps down sets the Lease's duration to one second, but its successor may need longer. */
const HANDOVER_MS = 15_000;
/** A dump's lists are taken at different times. */
const LAG_MS = 120_000;

/** Judges a controller by its Leases and workloads. Without evidence either way, it is `unknown`. */
export function livenessOf(db: ClusterView, profile: Profile): Liveness {
  return profile.name === KUBELET ? ofKubelets(db) : weigh(db, profile);
}

function weigh(db: ClusterView, profile: Profile): Liveness {
  const leases = profile.leases.flatMap((id) => controlOf(db.topology).lease(id) ?? []);
  const byLease = best(leases.map((lease) => ofLease(db, lease)));
  const byWorkload = best(profile.workloads.map((id) => ofWorkload(db, id)));
  // A renewed Lease wins, since the controller may run outside the cluster.
  if (byLease?.state === 'alive') return byLease;
  if (byLease?.state !== 'down' || byWorkload?.state === 'down') {
    return byWorkload ?? byLease ?? { state: 'unknown', evidence: 'no Lease or workload of its own can be seen' };
  }
  if (byWorkload === undefined) return byLease;
  // A Lease that is older than every pod may date from a time when the controller used leader election.
  const lastRenewal = Math.max(...leases.map(({ renewedAt = 0 }) => renewedAt));
  const wasInUse = readyPodsOf(db, profile).some(({ createdAt = Infinity }) => createdAt <= lastRenewal);
  return {
    state: wasInUse && byWorkload.state === 'alive' ? 'down' : 'unknown',
    evidence: `${byLease.evidence}, although ${byWorkload.evidence}`,
    witness: byWorkload.witness,
  };
}

/** A controller is alive if any instance is, and down only if all are. */
function best(all: readonly Liveness[]): Liveness | undefined {
  return all.find(({ state }) => state === 'alive') ?? all.find(({ state }) => state === 'unknown') ?? all[0];
}

/**
 * A Lease counts as expired only if another Lease was renewed after its expiry. This keeps a broken watch, a wrong
 * clock or an old dump from making a controller look down.
 */
function ofLease({ topology, now }: ClusterView, { summary, holder, renewedAt, durationMs }: Lease): Liveness {
  const says = (state: Liveness['state'], clause: string): Liveness => ({
    state,
    evidence: `Lease ${summary.name} ${clause}`,
    witness: summary.id,
  });
  const clock = controlOf(topology).leaseClock;
  if (clock === undefined) return says('unknown', 'cannot tell, as renewals are not recorded');
  if (topology.coverageOf(LEASE, summary.namespace)?.status === 'stale') return says('unknown', 'is not being watched');
  if (renewedAt === undefined) return says('unknown', 'has never been renewed');
  const expiry = renewedAt + 2 * (holder === undefined ? Math.max(durationMs, HANDOVER_MS) : durationMs);
  const last = `was last renewed at ${formatTime(renewedAt - (renewedAt % 1000)) ?? ''}`;
  if (Math.min(clock, now) > expiry) return says('down', last);
  if (holder === undefined) return says('unknown', 'has no holder');
  const isFresh = now <= expiry + (clock > renewedAt ? LAG_MS : 0);
  return isFresh ? says('alive', `is being renewed by ${holder}`) : says('unknown', last);
}

function ofWorkload(db: ClusterView, id: ObjectId): Liveness {
  const { topology } = db;
  const says = (state: Liveness['state'], clause: string): Liveness => ({
    state,
    evidence: `${nameWithKind(id)} ${clause}`,
    witness: id,
  });
  const summary = topology.get(id);
  if (summary?.applied === false) return says('unknown', 'is only a manifest');
  if (summary && topology.coverageOf(summary.kindKey, summary.namespace)?.status === 'stale') {
    return says('unknown', 'is not being watched');
  }
  const ready = summary ? readyIn(db, summary) : topology.dependents(id).filter(({ facts }) => facts.ready).length;
  if (ready > 0) return says('alive', summary?.kindKey === POD ? 'is ready' : `has ${counted(ready, 'ready pod')}`);
  if (summary?.facts.wantsNoPods) return says('down', 'is scaled to zero');
  const lacks = summary?.kindKey === POD ? 'is not ready' : 'has no ready pod';
  // A restart or rollout is not an outage until the workload is degraded or stalled.
  const isFailing = db.findingsOf(id).some(({ rule }) => rule === 'degraded' || rule === 'stalled');
  return isFailing ? says('down', lacks) : says('unknown', `${lacks} yet`);
}

function readyIn(db: ClusterView, summary: Summary): number {
  return readinessOf(db, summary)?.ready ?? Number(summary.facts.ready === true);
}

function readyPodsOf({ topology }: ClusterView, { workloads }: Profile): Summary[] {
  return workloads
    .flatMap((id) => topology.get(id) ?? [])
    .flatMap((workload) => podsOf(topology, workload))
    .filter(({ facts }) => facts.ready);
}

function ofKubelets(db: ClusterView): Liveness {
  const nodes = db.countsIn(CLUSTER_SCOPE)?.get(NODE) ?? {};
  const [ready, all] = [nodes.converged ?? 0, totalOf(nodes)];
  if (all === 0) return { state: 'unknown', evidence: 'no Node can be seen' };
  const evidence = `${ready.toLocaleString('en-US')} of ${counted(all, 'Node')} ${all === 1 ? 'is' : 'are'} healthy`;
  return { state: ready > 0 ? 'alive' : 'unknown', evidence };
}
