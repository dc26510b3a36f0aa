// Symptoms can outlast their cause: a pod reports a missing key until the kubelet retries. They must not open a new
// incident.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import type { Finding } from '@/lib/k8s/wire';
import { problemsIn } from '@/lib/views/incident-entry';
import { incidentRecords, type IncidentRecord } from './incidents';

/** A symptom that is still there this long after its cause has gone is a fault of its own. */
export const RECOVERY_MS = 2 * 60_000;

type Open = { record: IncidentRecord; findings: readonly Finding[]; seenAt: number };

/** The first finding's message is the incident's sentence, which names the cause, so only the others' are compared. */
function saysNothingNew(findings: readonly Finding[], earlier: Open): boolean {
  const messages = new Map(earlier.findings.map(({ id, message }) => [id, message]));
  return findings.slice(1).every(({ id, message }) => messages.get(id) === message);
}

/** Keeps an incident open while only its earlier symptoms remain. */
export class RecoveringIncidents {
  private open = new Map<string, Open>();

  /** The incidents that are open at `now`. */
  recordsOf(db: ClusterView, now: number): IncidentRecord[] {
    const records = incidentRecords(db);
    const findings = new Map(problemsIn(db, undefined).map((each) => [each.id, each.findings]));
    const mended = new Map(
      [...this.open.values()]
        .filter(({ record, seenAt }) => !findings.has(record.key) && now - seenAt < RECOVERY_MS)
        .flatMap((each) => each.findings.map((finding) => [finding.id, each] as const)),
    );
    const open = records.map((record): Open => {
      const own = findings.get(record.key) ?? [];
      const earlier = this.open.has(record.key) ? undefined : mended.get(record.key);
      return earlier && saysNothingNew(own, earlier) ? earlier : { record, findings: own, seenAt: now };
    });
    this.open = new Map(open.map((each) => [each.record.key, each]));
    // Return the same array if nothing differs, since callers compare it by identity.
    return open.every(({ record }, index) => record === records[index])
      ? records
      : unique(open.map(({ record }) => record));
  }
}
