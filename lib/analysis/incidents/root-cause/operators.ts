import { outageAwaitedBy, outages } from '@/lib/analysis/controllers/findings/outages';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import { endAt, ownCause, type Subject, type Trace } from './trace';
import { voiceOf, type Voice } from './wording';

/**
 * Traces an object that waits for an operator that is down, and continues into the operator's workload if that is
 * failing.
 */
export function traceToOperator({ summary, db, isTroubled, trace }: Subject): Trace | undefined {
  const outage = outageAwaitedBy(db, summary);
  if (outage === undefined) return undefined;
  const { name, evidence, finding } = outage;
  const isDown = (who: Voice, why: string): string => `${who.possessive} controller ${name} is down: ${why}`;
  const next = isTroubled(finding.object) ? trace(finding.object) : undefined;
  if (next === undefined) return endAt(summary, ownCause(finding), (who) => isDown(who, evidence), finding.object);
  const say: Trace['say'] = (who) => isDown(who, next.say(voiceOf('its pod')));
  return { key: next.key, chain: [summary.id, ...next.chain], speaker: summary.id, say };
}

/** What to add to a sentence about an operator's own failure. */
export function consequenceOf(db: ClusterView, findings: readonly Finding[], workload: ObjectId): string {
  const outage = [...outages(db).values()].find(
    ({ finding }) => finding.object === workload && findings.includes(finding),
  );
  return outage ? `. While it is down, nothing reconciles ${outage.unattended}` : '';
}
