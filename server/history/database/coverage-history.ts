import { GAP_MESSAGES } from '@/lib/k8s/changes/gap-messages';
import { apiGroupOf, objectId, type KindKey } from '@/lib/k8s/identity';
import { CRD } from '@/lib/k8s/kind-keys';
import { EVERY_KIND, type Coverage } from '@/lib/k8s/source-event';
import { CoverageTable } from '@/lib/store/coverage-table';
import { hasList } from '@/server/history/watched-places';
import { CoverageLog, groupWildcardOf, wasUnserved } from './coverage-log';
import type { Queries } from './database';
import { getMark, raiseMark, seqAt } from './marks';

/**
 * Tracks which kinds were listed when, to distinguish a watched change from one found after a gap or in a first list.
 */
export class CoverageHistory {
  /** The current coverage, as reported in this run. */
  private readonly present = new CoverageTable();
  /** For each kind, the namespaces for which history has ever stored a complete list. Null means all namespaces. */
  private readonly listed = new Map<KindKey, ReadonlySet<string | null>>();
  /** For each entry of `present`, the `seq` of the last change before it stopped being synced. */
  private readonly unsyncedAfter = new Map<string, number>();
  private readonly plurals = new Map<KindKey, string>();
  private readonly log: CoverageLog;

  /** `hasWindow`: the history has its `since` mark. */
  constructor(
    private readonly db: Queries,
    private hasWindow: boolean,
  ) {
    this.log = new CoverageLog(db);
  }

  isWatched(kind: KindKey, namespace: string | null): boolean {
    return this.present.isSynced(kind, namespace);
  }

  /**
   * Whether the kind was listed before, so that an object which appears was created and did not merely become visible.
   */
  async wasListed(kind: KindKey, namespace: string | null): Promise<boolean> {
    if (!this.hasWindow) return false;
    const namespaces = this.listed.get(kind) ?? (await this.listedIn(kind));
    this.listed.set(kind, namespaces);
    return namespaces.has(null) || namespaces.has(namespace);
  }

  /** Whether an object that the source lacks was really deleted, and did not merely become invisible. */
  async provesAbsence(kind: KindKey, namespace: string | null): Promise<boolean> {
    const coverage = this.present.lookup(kind, namespace);
    return coverage ? hasList(coverage) : !(await this.mayBeServed(kind));
  }

  /** A relist emits deletions before the list is complete. */
  async isDeletion(kind: KindKey, namespace: string | null): Promise<boolean> {
    return this.present.lookup(kind, namespace)?.status === 'syncing' || this.provesAbsence(kind, namespace);
  }

  /** Whether this run already had a complete list of the kind there, so that none of its objects can be unseen. */
  hasList({ kind, namespace }: Coverage): boolean {
    return hasList(this.present.lookup(kind, namespace));
  }

  async note(coverage: Coverage, at: number): Promise<void> {
    const { kind, namespace, status, staleSince = at } = coverage;
    const same = 'ended IS NULL AND kind = ? AND namespace IS NOT DISTINCT FROM ?';
    const began = await this.db.number(`SELECT began FROM gaps WHERE ${same}`, kind, namespace);
    if (status === 'stale' && began === undefined) {
      const [reason = 'stale'] = Object.entries(GAP_MESSAGES).find(([, text]) => text === coverage.message) ?? [];
      await this.db.run('INSERT INTO gaps VALUES (?, NULL, ?, ?, ?)', Math.floor(staleSince), reason, kind, namespace);
    } else if (status !== 'stale' && began !== undefined) {
      await this.db.run(`UPDATE gaps SET ended = ? WHERE ${same}`, at, kind, namespace);
    }
    const place = `${kind} ${namespace ?? ''}`;
    const unsyncedAfter = this.unsyncedAfter.get(place);
    if (status === 'forbidden' && unsyncedAfter !== undefined) await this.disownDeletions(coverage, unsyncedAfter);
    if (status !== 'stale' && status !== 'syncing') this.unsyncedAfter.delete(place);
    else if (unsyncedAfter === undefined) this.unsyncedAfter.set(place, await seqAt(this.db));
    this.present.set(coverage);
    if (coverage.resource) this.plurals.set(kind, coverage.resource.plural);
    if (kind.endsWith(EVERY_KIND)) this.listed.clear();
    else this.listed.delete(kind);
  }

  /** If the previous run never caught up, its gap is still open and is extended. */
  async beginGap(reason: 'stopped' | 'unwritten'): Promise<void> {
    const watched = await getMark(this.db, 'watched');
    if (watched === undefined) return;
    await this.db.run(
      'UPDATE gaps SET ended = CASE WHEN began > ?1 THEN began ELSE ?1 END WHERE ended IS NULL AND kind IS NOT NULL',
      watched,
    );
    if ((await this.db.number('SELECT count(*) FROM gaps WHERE ended IS NULL')) !== 0) return;
    await this.db.run('INSERT INTO gaps VALUES (?, NULL, ?, NULL, NULL)', watched, reason);
  }

  async endGap(at: number): Promise<void> {
    await this.db.run('UPDATE gaps SET ended = ? WHERE ended IS NULL AND kind IS NULL', at);
    if (!this.hasWindow) await raiseMark(this.db, 'since', at);
    this.hasWindow = true;
  }

  /**
   * A kind that was not served at some time in the window, such as a new CRD's, counts as listed: it was known to be
   * empty.
   */
  private async listedIn(kind: KindKey): Promise<Set<string | null>> {
    const steps = (await this.log.read()).stepsOf(kind);
    const isNew = wasUnserved(steps, (await getMark(this.db, 'since')) ?? Infinity);
    return new Set(isNew ? [null] : steps.filter(({ status }) => status === 'synced').map((step) => step.namespace));
  }

  /** Discovery can omit a kind temporarily, so the kind counts as served while its CRD exists. */
  private async mayBeServed(kind: KindKey): Promise<boolean> {
    const owners = [kind, groupWildcardOf(kind), EVERY_KIND];
    if (owners.some((owner) => this.present.hasEntryFor(owner))) return true;
    const definition = objectId(CRD, null, `${this.plurals.get(kind) ?? ''}.${apiGroupOf(kind)}`);
    return (await this.db.number('SELECT 1 FROM items WHERE key = ? AND body IS NOT NULL', definition)) !== undefined;
  }

  /**
   * A source emits deletions for a kind's objects just before it reports the kind as forbidden. This unmarks them,
   * since nothing was deleted.
   */
  private async disownDeletions({ kind, namespace }: Coverage, afterSeq: number): Promise<void> {
    await this.db.run(
      `UPDATE changes SET type = NULL
       WHERE seq > ?1 AND type = 'deleted' AND found_later AND kind = ?2 AND namespace = coalesce(?3, namespace)`,
      afterSeq,
      kind,
      namespace,
    );
  }
}
