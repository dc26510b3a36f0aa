import { isHeartbeat } from '@/lib/k8s/changes/heartbeat';
import { COVERAGE_PREFIX, isObjectKey } from '@/lib/k8s/changes/items';
import { patchBetween, type Patch } from '@/lib/k8s/changes/patch';
import { isEventId } from '@/lib/k8s/events';
import { parseId, type KubeObject } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import type { Coverage } from '@/lib/k8s/source-event';
import type { Entry, Version } from '@/server/history/protocol';
import { bufferOf, pack, unpackText } from './blobs';
import { CoverageHistory } from './coverage-history';
import { keyRange, pages, type Database } from './database';
import { describe, filingOf, NO_ENTRY, NOT_AN_OBJECT, type Description, type Filing } from './describe';
import { Folding } from './folding';
import { getMark, lastWrittenAt, raiseMark, seqAt } from './marks';
import { PATCHES_PER_CHECKPOINT } from './rewind';
import { lastKnown, unseenItems } from './unseen';
import { WriteBuffer, type Item } from './write-buffer';

const ITEMS_PER_SWEEP = 500;

type Transition = { item?: Item; patch?: Patch; before?: KubeObject; after?: KubeObject };

/**
 * An item's row holds its latest value, and each change says how to get back to the value before. So the oldest changes
 * can be dropped at any time, and nothing is kept in memory per object.
 */
export class Writer {
  private readonly buffer: WriteBuffer;
  private readonly coverageHistory: CoverageHistory;
  private readonly folding: Folding;
  /** Set from the start of a gap until history has caught up. `listed` holds the items seen since the gap began. */
  private catchUp?: { listed: Set<number>; isFirstList: boolean };
  private hasCaughtUp = false;

  /** `time` never goes back, even when the clock is set back. */
  private constructor(
    private readonly db: Database,
    private seq: number,
    private time: number,
    hasWindow: boolean,
  ) {
    this.buffer = new WriteBuffer(db);
    this.coverageHistory = new CoverageHistory(this.buffer, hasWindow);
    this.folding = new Folding(this.buffer);
  }

  /** The caller holds the write lock. */
  static async open(db: Database): Promise<Writer> {
    return new Writer(db, await seqAt(db), (await lastWrittenAt(db)) ?? 0, (await getMark(db, 'since')) !== undefined);
  }

  /** All or nothing. After a failure this Writer no longer matches the database, and must be replaced. */
  async write(entries: readonly Entry[]): Promise<void> {
    const keys = entries.flatMap((entry) => (entry.type === 'version' ? entry.key : []));
    await this.db.transaction('write', () =>
      this.buffer.withItems(keys, async () => {
        for (const entry of entries) await this.take(entry);
        await this.markWatched();
      }),
    );
    this.folding.forgetEnded(this.time);
  }

  private async take(entry: Entry): Promise<void> {
    if (entry.type === 'begin') await this.markWatched();
    this.time = Math.max(this.time, Math.floor(entry.at));
    if (entry.type === 'version') await this.put(entry);
    else if (entry.type === 'begin') {
      await this.coverageHistory.beginGap(entry.reason);
      this.catchUp = { listed: new Set(), isFirstList: entry.isFirstList };
    } else if (entry.type === 'caught-up') {
      await this.sweep('');
      await this.sweepUnseen('');
      await this.coverageHistory.endGap(this.time);
      this.catchUp = undefined;
      this.hasCaughtUp = true;
    }
  }

  private async markWatched(): Promise<void> {
    if (this.hasCaughtUp && this.catchUp === undefined) await raiseMark(this.buffer, 'watched', this.time);
  }

  /** `isSwept`: the item was absent from a list, and the source emitted no deletion for it. */
  private async put(version: Version, isSwept = false): Promise<void> {
    const { key, json, uid } = version;
    let item = this.buffer.get(key);
    const isBack = json !== undefined && item?.body === null && (await this.restore(key, item, version.restated));
    if (isBack) item = this.buffer.get(key);
    const stored = item?.body ? unpackText(item.body) : undefined;
    const isCoverage = key.startsWith(COVERAGE_PREFIX);
    const isUnlisted = item !== undefined && stored !== undefined && this.catchUp?.listed.has(item.id) === false;
    if (item) this.catchUp?.listed.add(item.id);
    if (stored === json && !isCoverage) return;

    const [before, after] = [stored, json].map((text) => (text === undefined ? text : (JSON.parse(text) as Json)));
    if (isCoverage) await this.noteCoverage(before, after);
    if (stored === json) return;
    const patch = before !== undefined && after !== undefined ? patchBetween(before, after) : undefined;
    if (!isObjectKey(key)) {
      await this.store(version, { item, patch }, NOT_AN_OBJECT, NO_ENTRY, false);
      return;
    }

    const [old, now] = [before, after] as (KubeObject | undefined)[];
    if (old && now && patch && isHeartbeat(old, now, patch)) return;
    if (uid !== undefined && (old?.metadata.uid ?? uid) !== uid) return;
    const { kindKey, namespace } = parseId(key);
    const isGone = (): Promise<boolean> =>
      isSwept
        ? this.coverageHistory.provesAbsence(kindKey, namespace)
        : this.coverageHistory.isDeletion(kindKey, namespace);
    const isNews = now
      ? old !== undefined || (await this.coverageHistory.wasListed(kindKey, namespace))
      : await isGone();
    const isFoundLater =
      isUnlisted ||
      isBack ||
      isSwept ||
      version.restated === true ||
      !this.coverageHistory.isWatched(kindKey, namespace);
    const filing = now ? filingOf(key, now) : (item ?? NOT_AN_OBJECT);
    await this.store(
      version,
      { item, patch, before: old, after: now },
      filing,
      isNews ? describe(key, old, now) : NO_ENTRY,
      isFoundLater,
    );
  }

  /** Restores an unseen object's last known value, so that its next version is stored as an ordinary change. */
  private async restore(key: string, item: Item, isRestated = false): Promise<boolean> {
    if (!isObjectKey(key)) return false;
    // An Event's deletion is stored without a type, like an unseen object. If it reappears during a watch, it is a new
    // Event.
    const { kindKey, namespace } = parseId(key);
    if (isEventId(key) && !isRestated && this.coverageHistory.isWatched(kindKey, namespace)) return false;
    const known = await lastKnown(this.buffer, item.last_seq);
    if (known) await this.store({ type: 'version', at: this.time, key, ...known }, { item }, item, NO_ENTRY, true);
    return known !== undefined;
  }

  private async store(
    { key, json, state }: Version,
    { item, patch, before, after }: Transition,
    { kind, namespace, owner }: Filing,
    description: Description,
    isFoundLater: boolean,
  ): Promise<void> {
    const seq = ++this.seq;
    const patches = patch && item ? (item.patches + 1) % PATCHES_PER_CHECKPOINT : 0;
    const [id, body] = [item?.id ?? seq, json === undefined ? null : pack(json)];
    this.buffer.setItem({ id, key, kind, namespace, owner, state: state ?? null, last_seq: seq, patches, body });
    this.catchUp?.listed.add(id);

    const { type, managers } = description;
    const write = { ...description, key, kind, namespace, owner, state, json, before, after, isFoundLater };
    const { isChange, rollout, cause } = await this.folding.place(write, seq, this.time);
    this.buffer.addChange([
      ...[seq, this.time, id, kind, namespace, type ?? null, Number(isFoundLater)],
      managers.length > 0 ? JSON.stringify(managers) : null,
      item?.state ?? null,
      state ?? null,
      rollout ?? null,
      patch ? pack(JSON.stringify(patch)) : null,
      patches === 0 && item?.body ? bufferOf(item.body) : null,
      Number(isChange),
      cause ?? null,
    ]);
  }

  private async noteCoverage(before: Json | undefined, after: Json | undefined): Promise<void> {
    const stored = (after ?? before) as { coverage: Coverage } | undefined;
    if (stored === undefined) return;
    const coverage: Coverage = after === undefined ? { ...stored.coverage, status: 'removed' } : stored.coverage;
    const isWholeList = coverage.status === 'synced' && !this.coverageHistory.hasList(coverage);
    await this.coverageHistory.note(coverage, this.time);
    // When the engine replays its graph after a gap, the objects may come after the coverage, so do not sweep yet.
    if (!isWholeList || this.catchUp?.isFirstList === false) return;
    const prefix = coverage.namespace === null ? `${coverage.kind}/` : `${coverage.kind}/${coverage.namespace}/`;
    if (this.catchUp) await this.sweep(prefix);
    await this.sweepUnseen(prefix);
  }

  /** Records the deletion of each unseen object that a whole list now lacks. */
  private async sweepUnseen(prefix: string): Promise<void> {
    for await (const rows of unseenItems(this.buffer, prefix)) {
      await this.forEachItem(rows, async (key) => {
        const { kindKey, namespace } = parseId(key);
        const item = (await this.coverageHistory.provesAbsence(kindKey, namespace)) ? this.buffer.get(key) : undefined;
        if (item && (await this.restore(key, item))) await this.put({ type: 'version', at: this.time, key }, true);
      });
    }
  }

  /** Removes the items that the source has not listed since the gap. */
  private async sweep(prefix: string): Promise<void> {
    const { buffer } = this;
    const [from, to] = keyRange(prefix);
    const sql = `SELECT id, key FROM items WHERE key > ? AND key < ? AND body IS NOT NULL
      ORDER BY key LIMIT ${buffer.dialect.keysPerPage}`;
    for await (const rows of pages<Pick<Item, 'id' | 'key'>>((last) => buffer.all(sql, last?.key ?? from, to))) {
      const unlisted = rows.filter(({ id }) => this.catchUp?.listed.has(id) === false);
      await this.forEachItem(unlisted, (key) => this.put({ type: 'version', at: this.time, key }, true));
    }
  }

  private async forEachItem(rows: readonly Pick<Item, 'key'>[], work: (key: string) => Promise<void>): Promise<void> {
    for (let start = 0; start < rows.length; start += ITEMS_PER_SWEEP) {
      const keys = rows.slice(start, start + ITEMS_PER_SWEEP).map(({ key }) => key);
      await this.buffer.withItems(keys, async () => {
        for (const key of keys) await work(key);
      });
    }
  }
}
