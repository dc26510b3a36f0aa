import { SECOND_MS } from '@/lib/analysis/changes/change';
import { watchedSince } from '@/lib/analysis/changes/change-log';
import { describeChange } from '@/lib/analysis/changes/describe';
import { firstFailure } from '@/lib/analysis/changes/first-failures';
import { healthyUntil } from '@/lib/analysis/changes/healthy-spans';
import { changesOf } from '@/lib/analysis/changes/held-changes';
import { summaryOf } from '@/lib/analysis/changes/summary';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Incident } from '@/lib/analysis/incidents/incident';
import { Field } from '@/lib/k8s/field';
import { isOfKind, parseId } from '@/lib/k8s/identity';
import { POD, RELEASE_KINDS, SERVICE } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import type { Suspect } from '@/lib/k8s/wire';
import { runsPods, topOf } from '@/lib/store/family';
import { leadsOf } from './leads';
import { rank, type Match } from './rank';

/** A restart explains a symptom that began this soon after it. */
const TRIGGER_MS = 5 * 60_000;

/** Likeliest first. Drift, loops and `info` findings have no suspects. */
export function findSuspects(db: ClusterView, incident: Incident): Suspect[] | undefined {
  const [cause] = incident.findings;
  if (cause === undefined || cause.rule === 'drift' || cause.loop || incident.severity === 'info') return undefined;
  const onset = onsetOf(db, incident);
  const matches = rank(db, leadsOf(db, incident, onset), onset);
  return matches.map((match, index) => ({
    ...describeChange(db, match.change, match.fields),
    why: match.why + (index === 0 ? triggerOf(db, incident, match, onset) : ''),
  }));
}

/** What to say of an incident without suspects. */
export function whyNoSuspect({ topology }: ClusterView, { since }: Pick<Incident, 'since'>): string {
  const start = watchedSince(topology);
  if (start === undefined) return 'No change that the objects keep a trace of explains it.';
  return since !== undefined && Date.parse(since) + SECOND_MS < start
    ? 'It began before Driftmap was watching, and the objects keep no trace of a change that explains it.'
    : 'No change since Driftmap began to watch explains it.';
}

/**
 * When the symptom began. Services, releases and callers may have failed earlier for other reasons, so other objects'
 * times are preferred.
 */
function onsetOf({ topology }: ClusterView, { findings, since, chain }: Incident): number | undefined {
  const times = findings
    .filter(({ object, inferred }) => !inferred && ![SERVICE, ...RELEASE_KINDS].includes(parseId(object).kindKey))
    .flatMap((finding) => new Field(finding.since).time ?? []);
  const stated = times.length > 0 ? times.reduce((a, b) => Math.min(a, b)) : new Field(since).time;
  // A pod's status does not record its first crash, so prefer the times that Driftmap observed.
  const pod = topology.get(chain.findLast((id) => isOfKind(id, POD)) ?? '');
  if (pod === undefined || stated === undefined) return stated;
  const workload = topOf(topology, pod).id;
  const first = pod.health.fault && firstFailure(topology, workload, pod.health.fault);
  return Math.min(healthyUntil(topology, workload, stated) ?? stated, first ?? Infinity);
}

/** The rollout or scaling that exposed an older change. */
function triggerOf(db: ClusterView, { chain }: Incident, { change: cause }: Match, onset: number | undefined): string {
  const workload = chain.find((id) => runsPods(db.topology, id));
  if (workload === undefined || workload === cause.object || onset === undefined) return '';
  const trigger = changesOf(db, workload).findLast(
    ({ at, heldIn, fields }) =>
      heldIn !== 'managedFields' &&
      at > Math.max(cause.at, onset - TRIGGER_MS) &&
      at < onset + SECOND_MS &&
      fields.some(({ field }) => /^spec\.(template|replicas)\b/.test(field)),
  );
  return trigger ? ` It showed when ${summaryOf(trigger, trigger.fields, listed(trigger.managers))}.` : '';
}
