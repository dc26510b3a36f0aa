// Decides when an incident has lasted, whether it is still the same one, and when it has ended.
import { randomUUID } from 'node:crypto';
import { isDeclared } from '@/lib/analysis/drift/providers';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents, suspectsOf } from '@/lib/analysis/incidents/findings';
import type { Incident } from '@/lib/analysis/incidents/incident';
import type { NotifyEntry } from '@/lib/config/notify';
import { groupBy } from '@/lib/k8s/collections';
import { globPattern } from '@/lib/k8s/glob';
import { CLUSTER_SCOPE, parseId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { SEVERITIES, type Severity } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import type { Alert, Alerts } from './alert';

const MOST_AFFECTED = 20;
/** Suspects cost time to find, and a storm's summary shows only a few. */
const MOST_SUSPECTS_AT_ONCE = 50;
/**
 * A crash loop looks healthy between crashes. So an incident ends only once it has been gone for `after`, clamped to
 * these bounds.
 */
const ABSENCE_MS = { least: 2000, most: 60_000 };
/** For a pending alert, this fraction of that absence is enough to restart its wait. */
const PENDING_SHARE = 1 / 4;
/** An undelivered message is dropped this long after its incident ended. */
const STALE_MS = 24 * 3_600_000;

const isDrift = ({ findings }: Incident): boolean => findings[0]?.rule === 'drift';
const isWorse = (a: Severity, b: Severity): boolean => SEVERITIES.indexOf(a) < SEVERITIES.indexOf(b);

/** All of an object's drift is one incident, whichever fields it is in. */
function keyOf(incident: Incident): string {
  return isDrift(incident) ? `drift ${incident.culprit}` : incident.id;
}

function matcherOf({ match: { rule = ['*'], namespace = ['*'], severity } }: NotifyEntry): (found: Finding) => boolean {
  const [rules, namespaces] = [globPattern(rule), globPattern(namespace)];
  return (found) =>
    !isWorse(severity, found.severity) &&
    rules.test(found.rule) &&
    namespaces.test(parseId(found.object).namespace ?? CLUSTER_SCOPE);
}

/** One receiver's alerts. */
export class Tracker {
  private readonly absentSince = new WeakMap<Alert, number>();
  private readonly routes: { after: number; matches: (finding: Finding) => boolean }[];
  private readonly absenceMs: number;

  constructor(
    private readonly receiver: string,
    entries: readonly NotifyEntry[],
  ) {
    this.routes = entries.map((entry) => ({ after: entry.after, matches: matcherOf(entry) }));
    this.absenceMs = Math.min(ABSENCE_MS.most, ...entries.map(({ after }) => Math.max(after, ABSENCE_MS.least)));
  }

  /** Updates the alerts from the current incidents. An incident without an alert gets one in the phase `first`. */
  observe(db: ClusterView, alerts: Alerts, now: number, first: 'pending' | 'unknown' = 'pending'): void {
    const current = incidents(db).filter((each) => each.severity !== 'info' || this.afterOf(each) !== undefined);
    // An object's accepted drift and open drift are two incidents with one key. The open one is used.
    const byKey = new Map([...groupBy(current, keyOf)].map(([key, all]) => [key, all.find(isOpen) ?? all[0]]));
    const own = [...alerts.values()].filter(({ receiver }) => receiver === this.receiver);
    const followed = new Set(own.map(({ incident }) => incident));
    const fresh = [...byKey.values()].filter((each) => !followed.has(keyOf(each)) && isOpen(each));
    const successors = new Successors(current, fresh);
    /** The severity of each incident's alert. A warning that turns into a more severe incident gets a new alert. */
    const covered = new Map<string, Severity>();
    const isCovered = (incident: Incident): boolean => {
      const severity = covered.get(keyOf(incident));
      return severity !== undefined && !isWorse(incident.severity, severity);
    };
    let suspectsLeft = MOST_SUSPECTS_AT_ONCE;
    const present = (alert: Alert, incident: Incident): void => {
      const next = this.whenPresent(alert, incident, now);
      const isNowDue = next?.phase === 'due' && alert.phase !== 'due';
      const [suspect] = (isNowDue && suspectsLeft-- > 0 && suspectsOf(db, incident.id)) || [];
      const told = suspect && { object: suspect.object, at: suspect.at, summary: suspect.summary, why: suspect.why };
      put(alerts, alert.id, isNowDue ? { ...next, ...described(incident), suspect: told } : next);
    };

    // Sent alerts go first, so that a pending alert for the same incident is dropped as a duplicate.
    for (const alert of own.toSorted((a, b) => Number(a.phase === 'pending') - Number(b.phase === 'pending'))) {
      const same = byKey.get(alert.incident);
      const incident = same ?? successors.of(alert);
      if (incident === undefined) {
        put(alerts, alert.id, this.whenAbsent(db, alert, now));
        continue;
      }
      this.absentSince.delete(alert);
      const wasCovered = isCovered(incident);
      if (alert.phase === 'pending' && wasCovered) alerts.delete(alert.id);
      else present(same ? alert : { ...alert, ...place(incident) }, incident);
      if (!wasCovered) covered.set(keyOf(incident), alert.phase === 'pending' ? incident.severity : alert.severity);
    }
    for (const incident of fresh) {
      if (isCovered(incident) || this.afterOf(incident) === undefined) continue;
      const alert = { id: randomUUID(), receiver: this.receiver, phase: first, startedAt: now };
      present({ ...alert, ...place(incident), ...described(incident) }, incident);
    }
  }

  /** How long the incident must last before it is sent. Undefined if no entry matches, as for accepted findings. */
  private afterOf({ findings }: Incident): number | undefined {
    const open = findings.filter(({ accepted }) => !accepted);
    const waits = this.routes.flatMap(({ after, matches }) => (open.some(matches) ? after : []));
    return waits.length === 0 ? undefined : Math.min(...waits);
  }

  private whenPresent(given: Alert, incident: Incident, now: number): Alert | undefined {
    const alert = given.endedAt === undefined ? given : { ...given, endedAt: undefined };
    const after = this.afterOf(incident);
    if (alert.phase === 'unknown') return alert;
    if (alert.phase !== 'sent') {
      if (after === undefined) return undefined;
      return alert.phase === 'pending' && now - alert.startedAt >= after ? { ...alert, phase: 'due' } : alert;
    }
    if (!isOpen(incident)) return alert.isAccepted ? alert : { ...alert, isAccepted: true };
    // If the acceptance has expired and the incident is still open, the alert is sent again.
    return alert.isAccepted && after !== undefined ? { ...alert, phase: 'due', isAccepted: undefined } : alert;
  }

  private whenAbsent(db: ClusterView, alert: Alert, now: number): Alert | undefined {
    if (alert.endedAt !== undefined) return now - alert.endedAt > STALE_MS ? undefined : alert;
    if (!canSee(db, alert)) {
      this.absentSince.delete(alert);
      return alert;
    }
    const since = this.absentSince.get(alert) ?? now;
    this.absentSince.set(alert, since);
    if (alert.phase === 'pending') return now - since >= this.absenceMs * PENDING_SHARE ? undefined : alert;
    if (now - since < this.absenceMs) return alert;
    return alert.phase === 'unknown' ? undefined : { ...alert, endedAt: since };
  }
}

function isOpen({ accepted }: Incident): boolean {
  return accepted === undefined;
}

function put(alerts: Alerts, id: string, alert: Alert | undefined): void {
  if (alert) alerts.set(id, alert);
  else alerts.delete(id);
}

function place(incident: Incident): Pick<Alert, 'incident' | 'affected' | 'culprit'> {
  return { incident: keyOf(incident), affected: incident.affected.slice(0, MOST_AFFECTED), culprit: incident.culprit };
}

function described(incident: Incident): Pick<Alert, 'rule' | 'severity' | 'object' | 'sentence'> {
  const { findings, severity, affected, culprit, sentence } = incident;
  return { rule: findings[0]?.rule ?? '', severity, object: affected[0] ?? culprit, sentence };
}

/** An alert must not resolve just because its kind's watch is broken or its declaration is unreadable. */
function canSee(db: ClusterView, { rule, object, culprit }: Alert): boolean {
  const { topology } = db;
  const isCurrent = (kind: string, namespace: string | null): boolean =>
    !['stale', 'syncing'].includes(topology.coverageOf(kind, namespace)?.status ?? '');
  const places = [object, culprit].map(parseId);
  if (!places.every(({ kindKey, namespace }) => isCurrent(kindKey, namespace))) return false;
  if (rule !== 'drift') return isCurrent(POD, parseId(object).namespace);
  return db.unreadable.length === 0 || topology.get(object) === undefined || isDeclared(topology.graph, object);
}

/** Finds the incident that replaces one whose key has disappeared. The indexes are built on first use. */
class Successors {
  private byFinding?: Map<string, Incident>;
  private byObject?: Map<string, { incident: Incident }[]>;

  constructor(
    private readonly all: readonly Incident[],
    private readonly fresh: readonly Incident[],
  ) {}

  /**
   * The incident that now has the old one as a symptom, or else a new one with the same culprit or the same affected
   * objects.
   */
  of({ incident: key, rule, culprit, affected }: Alert): Incident | undefined {
    if (rule === 'drift') return undefined;
    this.byFinding ??= new Map(this.all.flatMap((each) => each.findings.map(({ id }) => [id, each] as const)));
    this.byObject ??= groupBy(
      this.fresh.flatMap((incident) =>
        isDrift(incident) ? [] : [incident.culprit, ...incident.affected].map((object) => ({ object, incident })),
      ),
      ({ object }) => object,
    );
    const near = [culprit, affected[0] ?? culprit].flatMap((object) => this.byObject?.get(object) ?? []);
    const isSame = ({ incident }: { incident: Incident }): boolean =>
      incident.culprit === culprit || affected.every((object) => incident.affected.includes(object));
    return this.byFinding.get(key) ?? near.find(isSame)?.incident;
  }
}
