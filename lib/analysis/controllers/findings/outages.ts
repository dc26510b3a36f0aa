import { directoryOf } from '@/lib/analysis/controllers/directory';
import { livenessOf } from '@/lib/analysis/controllers/liveness';
import type { Profile } from '@/lib/analysis/controllers/profile';
import { sharesOf } from '@/lib/analysis/controllers/shares';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate } from '@/lib/k8s/collections';
import { nameWithKind, splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { totalOf } from '@/lib/k8s/state-counts';
import { counted, formatTime, listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import { STALE, UNOBSERVED } from '@/lib/kinds/conditions';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';

export const CONTROLLER_DOWN = 'controller-down';

/** A shared empty map, so that dependent queries are not invalidated. */
const NO_OUTAGES: ReadonlyMap<Profile, Outage> = new Map();

/** An operator that is down while objects of its kinds exist. `unattended` reads like "3 Widgets". */
export type Outage = { name: string; evidence: string; unattended: string; finding: Finding };

export const outages = query((db: ClusterView): ReadonlyMap<Profile, Outage> => {
  const { operators, definitions } = directoryOf(db.topology);
  const abandoned = new Map<Profile, { kind: KindKey; count: number }[]>();
  for (const [kind, all] of operators) {
    const states = all.map(({ profile }) => livenessOf(db, profile).state);
    // The name of an operator that was replaced stays in managedFields.
    if (states.includes('alive') || !states.includes('down')) continue;
    const count = [...db.counts.values()].reduce((sum, kinds) => sum + totalOf(kinds.get(kind) ?? {}), 0);
    for (const [index, { profile }] of all.entries()) {
      if (count > 0 && states[index] === 'down') getOrCreate(abandoned, profile, () => []).push({ kind, count });
    }
  }
  if (abandoned.size === 0) return NO_OUTAGES;
  return new Map(
    [...abandoned].flatMap(([profile, kinds]) => {
      const { name, key } = profile;
      const { evidence, witness } = livenessOf(db, profile);
      if (witness === undefined) return [];
      const unattended = listed(kinds.map(({ kind, count }) => counted(count, splitKindKey(kind).kind)));
      const finding: Finding = {
        id: `${CONTROLLER_DOWN} ${key}`,
        rule: CONTROLLER_DOWN,
        severity: 'warning',
        object: witness,
        message: `Nothing reconciles ${unattended} because controller ${name} is down: ${evidence}`,
        related: kinds.flatMap(({ kind }) => definitions.get(kind) ?? []),
      };
      return [[profile, { name, evidence, unattended, finding }]];
    }),
  );
});

/** The outage of the controller that an object is waiting for. A degraded object is not waiting: it was reconciled. */
export function outageAwaitedBy(db: ClusterView, summary: Summary): Outage | undefined {
  const all = outages(db);
  if (all.size === 0) return undefined;
  const { state } = db.health(summary.id);
  if (state !== 'progressing' && state !== 'terminating') return undefined;
  return sharesOf(db.topology, summary)
    .filter(({ part }) => part === (state === 'terminating' ? 'finalizers' : 'status'))
    .map(({ profile }) => all.get(profile))
    .find(Boolean);
}

/** A finding for each outage, and for each waiting object. Those objects are stalled at once, without a deadline. */
export function outageFindings(db: ClusterView): Finding[] {
  const all = [...outages(db).values()];
  if (all.length === 0) return [];
  const waiting = db.notable().flatMap((id): Finding[] => {
    const { state, reason, since } = db.health(id);
    if (state !== 'terminating' && reason !== STALE && reason !== UNOBSERVED) return [];
    const summary = db.topology.get(id);
    const outage = summary && outageAwaitedBy(db, summary);
    if (outage === undefined || db.findingsOf(id).some(({ rule }) => rule === 'stalled')) return [];
    const message = `${nameWithKind(id)} is waiting for controller ${outage.name}, which is down`;
    return [
      { id: `stalled ${id}`, rule: 'stalled', severity: 'warning', object: id, message, since: formatTime(since) },
    ];
  });
  return [...all.map(({ finding }) => finding), ...waiting];
}
