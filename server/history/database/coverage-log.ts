import { COVERAGE_PREFIX } from '@/lib/k8s/changes/items';
import { applyPatch } from '@/lib/k8s/changes/patch';
import { getOrCreate, groupBy } from '@/lib/k8s/collections';
import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { EVERY_KIND, type Coverage } from '@/lib/k8s/source-event';
import type { Blob } from './blobs';
import { keyRange, mapInTurn, type Queries } from './database';
import { prunedSeq } from './marks';
import { patchIn, valueAt } from './rewind';

/** A change in the coverage of one kind in one namespace. `stale` counts as `synced`, since it has a gap of its own. */
export type CoverageStep = Pick<Coverage, 'kind' | 'namespace' | 'status'> & { seq: number; at: number };

/** When a kind moves to another API version, its coverage is removed and reported again within this time. */
const REPLACEMENT_MS = 1000;

type Followed = { seq: number; value?: Json; steps: CoverageStep[] };

/**
 * The kept changes of the coverage items, cached and read incrementally. The latest value is not enough: a run that
 * stops during its first sync leaves `syncing`, although history holds a whole list from the run before.
 */
export class CoverageLog {
  private items = new Map<number, Followed>();

  constructor(private readonly db: Queries) {}

  /** For each kind, its own coverage steps and those of the wildcards that include it, oldest first. */
  async read(): Promise<{ kinds: KindKey[]; stepsOf: (kind: KindKey) => CoverageStep[] }> {
    const pruned = await prunedSeq(this.db);
    const sql = 'SELECT id, last_seq FROM items WHERE key > ? AND key < ? ORDER BY key';
    const rows = await this.db.all<{ id: number; last_seq: number }>(sql, ...keyRange(COVERAGE_PREFIX));
    this.items = new Map(
      await mapInTurn(rows, async ({ id, last_seq }) => [id, await this.follow(id, last_seq, pruned)] as const),
    );
    const byKind = groupBy(
      [...this.items.values()].flatMap(({ steps }) => steps),
      ({ kind }) => kind,
    );
    return {
      kinds: [...byKind.keys()].filter((kind) => !kind.endsWith(EVERY_KIND)),
      stepsOf: (kind) =>
        [kind, groupWildcardOf(kind), EVERY_KIND].flatMap((key) => byKind.get(key) ?? []).sort((a, b) => a.seq - b.seq),
    };
  }

  private async follow(item: number, lastSeq: number, pruned: number): Promise<Followed> {
    const followed = getOrCreate(this.items, item, () => ({ seq: -1, steps: [] }));
    if (followed.seq < pruned && (followed.seq < lastSeq || followed.seq === -1)) {
      followed.steps = [];
      advance(followed, pruned, -Infinity, await valueAt(this.db, item, pruned));
    }
    if (followed.seq < lastSeq) {
      const sql = 'SELECT seq, at, patch FROM changes WHERE item = ? AND seq > ? ORDER BY seq';
      for (const { seq, at, patch } of await this.db.all<{ seq: number; at: number; patch: Blob | null }>(
        sql,
        item,
        followed.seq,
      )) {
        const value = patch ? applyPatch(followed.value ?? null, patchIn(patch)) : await valueAt(this.db, item, seq);
        advance(followed, seq, at, value);
      }
    }
    while ((followed.steps[1]?.seq ?? Infinity) <= pruned) followed.steps.shift();
    if (followed.steps[0]?.status === 'removed') followed.steps.shift();
    return followed;
  }
}

/** `GROUP/*`, the coverage key for an API group whose discovery fails. */
export function groupWildcardOf(kind: KindKey): KindKey {
  return `${splitKindKey(kind).group}/${EVERY_KIND}`;
}

/** Whether a kind had no coverage at all at some time after `since`. */
export function wasUnserved(steps: readonly CoverageStep[], since: number): boolean {
  const entries = new Set<string>();
  let emptiedAt = -Infinity;
  for (const { kind, namespace, status, at } of steps) {
    if (entries.size === 0 && at > Math.max(since, emptiedAt + REPLACEMENT_MS)) return true;
    entries[status === 'removed' ? 'delete' : 'add'](`${kind} ${namespace ?? ''}`);
    emptiedAt = at;
  }
  return false;
}

/** A relist of a known entry adds no step for `syncing`, only for its outcome. */
function advance(followed: Followed, seq: number, at: number, value: Json | undefined): void {
  const stored = (value ?? followed.value) as { coverage: Coverage } | undefined;
  Object.assign(followed, { seq, value });
  if (stored === undefined) return;
  const { kind, namespace } = stored.coverage;
  const status =
    value === undefined ? 'removed' : stored.coverage.status === 'stale' ? 'synced' : stored.coverage.status;
  const last = followed.steps.at(-1)?.status ?? 'removed';
  if (status === last || (status === 'syncing' && last !== 'removed')) return;
  followed.steps.push({ kind, namespace, status, seq, at });
}
