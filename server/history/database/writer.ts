import { isHeartbeat } from '@/lib/k8s/changes/heartbeat';
import { COVERAGE_PREFIX, isObjectKey } from '@/lib/k8s/changes/items';
import { patchBetween, type Patch } from '@/lib/k8s/changes/patch';
import { isEventId } from '@/lib/k8s/events';
import { parseId, type KubeObject } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import type { Coverage } from '@/lib/k8s/source-event';
import type { State } from '@/lib/k8s/vocabulary';
import type { Entry, Version } from '@/server/history/protocol';
import { CoverageHistory } from './coverage-history';
import type { CoverageLog } from './coverage-log';
import { describe, filingOf, NO_ENTRY, NOT_AN_OBJECT, type Description, type Filing } from './describe';
import { Folding } from './folding';
import { getMark, raiseMark, seqAt } from './marks';
import { PATCHES_PER_CHECKPOINT } from './rewind';
import { pack, paged, unpackText, type Blob, type Sqlite } from './sqlite';
import { lastKnown, unseenItems } from './unseen';

type Item = Filing & { id: number; state: State | null; last_seq: number; patches: number; body: Blob | null };
type Transition = { item?: Item; patch?: Patch; before?: KubeObject; after?: KubeObject };

/**
 * An item's row holds its latest value, and each change says how to get back to the value before. So the oldest changes
 * can be dropped at any time, and nothing is kept in memory per object.
 */
export class Writer {
  private readonly coverageHistory: CoverageHistory;
  private readonly folding: Folding;
  private seq: number;
  /** Never goes back, even when the clock is set back. */
  private time: number;
  /** Set from the beginning of a gap until history has caught up. `listed` holds the items that are known to be there. */
  private catchUp?: { listed: Set<number>; isFirstList: boolean };
  private hasCaughtUp = false;

  constructor(
    private readonly db: Sqlite,
    coverage: CoverageLog,
  ) {
    this.coverageHistory = new CoverageHistory(db, coverage);
    this.folding = new Folding(db);
    this.seq = seqAt(db);
    this.time = Math.max(db.number('SELECT max(at) FROM changes') ?? 0, getMark(db, 'watched') ?? 0);
  }

  /** All or nothing. After a failure this Writer no longer matches the file, and must be replaced. */
  write(entries: readonly Entry[]): void {
    this.db.transaction('IMMEDIATE', () => {
      for (const entry of entries) this.take(entry);
      this.markWatched();
    });
    this.folding.forgetEnded(this.time);
  }

  private take(entry: Entry): void {
    if (entry.type === 'begin') this.markWatched();
    this.time = Math.max(this.time, Math.floor(entry.at));
    if (entry.type === 'version') this.put(entry);
    else if (entry.type === 'begin') {
      this.coverageHistory.beginGap(entry.reason);
      this.catchUp = { listed: new Set(), isFirstList: entry.isFirstList };
    } else if (entry.type === 'caught-up') {
      this.sweep('');
      this.sweepUnseen('');
      this.coverageHistory.endGap(this.time);
      this.catchUp = undefined;
      this.hasCaughtUp = true;
    }
  }

  private markWatched(): void {
    if (this.hasCaughtUp && this.catchUp === undefined) raiseMark(this.db, 'watched', this.time);
  }

  private find(key: string): Item | undefined {
    const sql = 'SELECT id, kind, namespace, owner, state, last_seq, patches, body FROM items WHERE key = ?';
    return this.db.first<Item>(sql, key);
  }

  /** `isSwept`: the source has not said that the item is gone, but has left it out. */
  private put(version: Version, isSwept = false): void {
    const { key, json, uid } = version;
    let item = this.find(key);
    const isBack = json !== undefined && item?.body === null && this.restore(key, item, version.restated);
    if (isBack) item = this.find(key);
    const stored = item?.body ? unpackText(item.body) : undefined;
    const isCoverage = key.startsWith(COVERAGE_PREFIX);
    const isUnlisted = item !== undefined && stored !== undefined && this.catchUp?.listed.has(item.id) === false;
    if (item) this.catchUp?.listed.add(item.id);
    if (stored === json && !isCoverage) return;

    const [before, after] = [stored, json].map((text) => (text === undefined ? text : (JSON.parse(text) as Json)));
    if (isCoverage) this.noteCoverage(before, after);
    if (stored === json) return;
    const patch = before !== undefined && after !== undefined ? patchBetween(before, after) : undefined;
    if (!isObjectKey(key)) {
      this.store(version, { item, patch }, NOT_AN_OBJECT, NO_ENTRY, false);
      return;
    }

    const [old, now] = [before, after] as (KubeObject | undefined)[];
    if (old && now && patch && isHeartbeat(old, now, patch)) return;
    if (uid !== undefined && (old?.metadata.uid ?? uid) !== uid) return;
    const { kindKey, namespace } = parseId(key);
    const isGone = (): boolean =>
      isSwept
        ? this.coverageHistory.provesAbsence(kindKey, namespace)
        : this.coverageHistory.isDeletion(kindKey, namespace);
    const isNews = now ? old !== undefined || this.coverageHistory.wasListed(kindKey, namespace) : isGone();
    const isFoundLater =
      isUnlisted ||
      isBack ||
      isSwept ||
      version.restated === true ||
      !this.coverageHistory.isWatched(kindKey, namespace);
    const filing = now ? filingOf(key, now) : (item ?? NOT_AN_OBJECT);
    this.store(
      version,
      { item, patch, before: old, after: now },
      filing,
      isNews ? describe(key, old, now) : NO_ENTRY,
      isFoundLater,
    );
  }

  /** Gives an unseen object its last known value again, so that what became of it is an ordinary change. */
  private restore(key: string, item: Item, isRestated = false): boolean {
    if (!isObjectKey(key)) return false;
    // The end of an Event never has a type, so one that comes back under a running watch is a new one.
    const { kindKey, namespace } = parseId(key);
    if (isEventId(key) && !isRestated && this.coverageHistory.isWatched(kindKey, namespace)) return false;
    const known = lastKnown(this.db, item.last_seq);
    if (known) this.store({ type: 'version', at: this.time, key, ...known }, { item }, item, NO_ENTRY, true);
    return known !== undefined;
  }

  private store(
    { key, json, state }: Version,
    { item, patch, before, after }: Transition,
    { kind, namespace, owner }: Filing,
    description: Description,
    isFoundLater: boolean,
  ): void {
    const seq = ++this.seq;
    const patches = patch && item ? (item.patches + 1) % PATCHES_PER_CHECKPOINT : 0;
    const row = [kind, namespace, owner, state ?? null, seq, patches, json === undefined ? null : pack(json)] as const;
    const columns = 'kind, namespace, owner, state, last_seq, patches, body';
    if (item) this.db.run(`UPDATE items SET (${columns}) = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?`, ...row, item.id);
    const id =
      item?.id ??
      this.db.run(
        `INSERT INTO items (${columns}, key, first_seq) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        ...row,
        key,
        seq,
      );
    this.catchUp?.listed.add(id);

    const { type, managers } = description;
    const write = { ...description, key, kind, namespace, owner, state, json, before, after, isFoundLater };
    const { isChange, rollout, cause } = this.folding.place(write, seq, this.time);
    this.db.run(
      'INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[seq, this.time, id, kind, namespace, type ?? null, Number(isFoundLater)],
      managers.length > 0 ? JSON.stringify(managers) : null,
      item?.state ?? null,
      state ?? null,
      rollout ?? null,
      patch ? pack(JSON.stringify(patch)) : null,
      patches === 0 && item?.body ? Buffer.from(new Uint8Array(item.body)) : null,
      Number(isChange),
      cause ?? null,
    );
  }

  private noteCoverage(before: Json | undefined, after: Json | undefined): void {
    const stored = (after ?? before) as { coverage: Coverage } | undefined;
    if (stored === undefined) return;
    const coverage: Coverage = after === undefined ? { ...stored.coverage, status: 'removed' } : stored.coverage;
    const isWholeList = coverage.status === 'synced' && !this.coverageHistory.hasList(coverage);
    this.coverageHistory.note(coverage, this.time);
    // When the graph is restated, its objects may still follow.
    if (!isWholeList || this.catchUp?.isFirstList === false) return;
    const prefix = coverage.namespace === null ? `${coverage.kind}/` : `${coverage.kind}/${coverage.namespace}/`;
    if (this.catchUp) this.sweep(prefix);
    this.sweepUnseen(prefix);
  }

  /** Records the deletion of each unseen object that a whole list now lacks. */
  private sweepUnseen(prefix: string): void {
    for (const { key } of unseenItems(this.db, prefix)) {
      const { kindKey, namespace } = parseId(key);
      const item = this.coverageHistory.provesAbsence(kindKey, namespace) ? this.find(key) : undefined;
      if (item && this.restore(key, item)) this.put({ type: 'version', at: this.time, key }, true);
    }
  }

  /** Ends the items that the source has not listed since the gap. */
  private sweep(prefix: string): void {
    const sql = 'SELECT id, key FROM items WHERE key > ? AND key < ? AND body IS NOT NULL ORDER BY key LIMIT 2000';
    const items = paged<{ id: number; key: string }>((last) =>
      this.db.all(sql, last?.key ?? prefix, `${prefix}\u{10ffff}`),
    );
    for (const { id, key } of items) {
      if (this.catchUp?.listed.has(id) === false) this.put({ type: 'version', at: this.time, key }, true);
    }
  }
}
