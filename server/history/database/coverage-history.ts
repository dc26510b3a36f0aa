import { GAP_MESSAGES } from '@/lib/k8s/changes/gap-messages';
import { getOrCreate } from '@/lib/k8s/collections';
import { apiGroupOf, objectId, type KindKey } from '@/lib/k8s/identity';
import { CRD } from '@/lib/k8s/kind-keys';
import { EVERY_KIND, type Coverage } from '@/lib/k8s/source-event';
import { CoverageTable } from '@/lib/store/coverage-table';
import { hasList } from '@/server/history/watched-places';
import { groupWildcardOf, wasUnserved, type CoverageLog } from './coverage-log';
import { getMark, raiseMark, seqAt } from './marks';
import type { Sqlite } from './sqlite';

/** What could be seen when, which tells a change that was watched from one found later and from a first list. */
export class CoverageHistory {
  /** As this run's source has reported it. */
  private readonly present = new CoverageTable();
  /** For each kind, the namespaces of which history holds a whole list, however old. Null stands for all. */
  private readonly listed = new Map<KindKey, ReadonlySet<string | null>>();
  /** The last change before each entry of `present` stopped being synced. */
  private readonly unsyncedAfter = new Map<string, number>();
  private readonly plurals = new Map<KindKey, string>();
  private hasWindow: boolean;

  constructor(
    private readonly db: Sqlite,
    private readonly log: CoverageLog,
  ) {
    this.hasWindow = getMark(db, 'since') !== undefined;
  }

  isWatched(kind: KindKey, namespace: string | null): boolean {
    return this.present.isSynced(kind, namespace);
  }

  /** Whether an object that appears has done so in the cluster, and not only in our view of it. */
  wasListed(kind: KindKey, namespace: string | null): boolean {
    if (!this.hasWindow) return false;
    const namespaces = getOrCreate(this.listed, kind, () => this.listedIn(kind));
    return namespaces.has(null) || namespaces.has(namespace);
  }

  /** Whether an object that the source does not hold is gone from the cluster, and not only from our view of it. */
  provesAbsence(kind: KindKey, namespace: string | null): boolean {
    const coverage = this.present.lookup(kind, namespace);
    return coverage ? hasList(coverage) : !this.mayBeServed(kind);
  }

  /** A relist emits deletions before the list is complete. */
  isDeletion(kind: KindKey, namespace: string | null): boolean {
    return this.present.lookup(kind, namespace)?.status === 'syncing' || this.provesAbsence(kind, namespace);
  }

  /** Whether this run was following the kind there already, so that none of its objects can be unseen. */
  hasList({ kind, namespace }: Coverage): boolean {
    return hasList(this.present.lookup(kind, namespace));
  }

  note(coverage: Coverage, at: number): void {
    const { kind, namespace, status, staleSince = at } = coverage;
    const same = 'ended IS NULL AND kind = ? AND namespace IS ?';
    const began = this.db.number(`SELECT began FROM gaps WHERE ${same}`, kind, namespace);
    if (status === 'stale' && began === undefined) {
      const [reason = 'stale'] = Object.entries(GAP_MESSAGES).find(([, text]) => text === coverage.message) ?? [];
      this.db.run('INSERT INTO gaps VALUES (?, NULL, ?, ?, ?)', Math.floor(staleSince), reason, kind, namespace);
    } else if (status !== 'stale' && began !== undefined) {
      this.db.run(`UPDATE gaps SET ended = ? WHERE ${same}`, at, kind, namespace);
    }
    const place = `${kind} ${namespace ?? ''}`;
    const unsyncedAfter = this.unsyncedAfter.get(place);
    if (status === 'forbidden' && unsyncedAfter !== undefined) this.disownDeletions(coverage, unsyncedAfter);
    if (status !== 'stale' && status !== 'syncing') this.unsyncedAfter.delete(place);
    else if (unsyncedAfter === undefined) this.unsyncedAfter.set(place, seqAt(this.db));
    this.present.set(coverage);
    if (coverage.resource) this.plurals.set(kind, coverage.resource.plural);
    if (kind.endsWith(EVERY_KIND)) this.listed.clear();
    else this.listed.delete(kind);
  }

  /** A gap that is still open, because the last run never caught up, simply goes on. */
  beginGap(reason: 'stopped' | 'unwritten'): void {
    const watched = getMark(this.db, 'watched');
    if (watched === undefined) return;
    this.db.run('UPDATE gaps SET ended = max(began, ?) WHERE ended IS NULL AND kind IS NOT NULL', watched);
    if (this.db.number('SELECT count(*) FROM gaps WHERE ended IS NULL') !== 0) return;
    this.db.run('INSERT INTO gaps VALUES (?, NULL, ?, NULL, NULL)', watched, reason);
  }

  endGap(at: number): void {
    this.db.run('UPDATE gaps SET ended = ? WHERE ended IS NULL AND kind IS NULL', at);
    if (!this.hasWindow) raiseMark(this.db, 'since', at);
    this.hasWindow = true;
  }

  /** A kind that the cluster did not serve at some time in the window, such as that of a new CRD, was known to be empty. */
  private listedIn(kind: KindKey): Set<string | null> {
    const steps = this.log.read().stepsOf(kind);
    const isNew = wasUnserved(steps, getMark(this.db, 'since') ?? Infinity);
    return new Set(isNew ? [null] : steps.filter(({ status }) => status === 'synced').map((step) => step.namespace));
  }

  /** Discovery can leave out a kind for a while, so a CRD that is still there has the last word. */
  private mayBeServed(kind: KindKey): boolean {
    const owners = [kind, groupWildcardOf(kind), EVERY_KIND];
    if (owners.some((owner) => this.present.hasEntryFor(owner))) return true;
    const definition = objectId(CRD, null, `${this.plurals.get(kind) ?? ''}.${apiGroupOf(kind)}`);
    return this.db.number('SELECT 1 FROM items WHERE key = ? AND body IS NOT NULL', definition) !== undefined;
  }

  /** A source drops the objects of a kind just before it says that the kind is forbidden. Nobody deleted them. */
  private disownDeletions({ kind, namespace }: Coverage, afterSeq: number): void {
    this.db.run(
      `UPDATE changes SET type = NULL
       WHERE seq > ?1 AND type = 'deleted' AND found_later AND kind = ?2 AND (?3 IS NULL OR namespace = ?3)`,
      afterSeq,
      kind,
      namespace,
    );
  }
}
