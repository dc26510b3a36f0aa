// Audited writes are kept as they come, and joined to a change when it is read. So either may be written first.
import { attribute, matchersOf, type SeenChange } from '@/lib/analysis/audit/matchers';
import { collectionOf, type AuditedWrite, type TargetedWrite } from '@/lib/analysis/audit/write';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Attribution } from '@/lib/k8s/wire';
import { gapBegunBy } from './gaps';
import type { Sqlite } from './sqlite';

/** The API server ends a request after a minute, unless it is told otherwise. */
const LONGEST_REQUEST_MS = 60_000;

export function addWrites(db: Sqlite, writes: readonly TargetedWrite[]): void {
  for (const { target, write } of writes) {
    const sql = 'INSERT OR IGNORE INTO writes VALUES (?, ?, ?, ?)';
    db.run(sql, target, write.ended, write.auditId, JSON.stringify(write));
  }
}

export function dropOldWrites(db: Sqlite): void {
  db.run("DELETE FROM writes WHERE ended < (SELECT value FROM marks WHERE name = 'since') - ?", LONGEST_REQUEST_MS);
}

export function hasWrites(db: Sqlite): boolean {
  return db.number('SELECT 1 FROM writes LIMIT 1') !== undefined;
}

/** For a change that was found later, `inGapAt` is a time in the first gap in which it may have happened. */
export function attributionOf(
  db: Sqlite,
  id: ObjectId,
  change: SeenChange,
  inGapAt: number | undefined,
): Attribution | undefined {
  const unwatchedSince = inGapAt === undefined ? undefined : gapBegunBy(db, inGapAt);
  if (inGapAt !== undefined && unwatchedSince === undefined) return undefined;
  const matchers = matchersOf({ ...change, unwatchedSince });
  if (matchers.length === 0) return undefined;
  const from = Math.min(...matchers.map((matcher) => matcher.from));
  const to = Math.max(...matchers.map((matcher) => matcher.to)) + LONGEST_REQUEST_MS;
  const writesTo = (target: string): AuditedWrite[] =>
    db
      .all<{ json: string }>('SELECT json FROM writes WHERE target = ? AND ended BETWEEN ? AND ?', target, from, to)
      .map(({ json }) => JSON.parse(json) as AuditedWrite);
  const mayBeUnnamed = matchers.some(({ unnamedBy }) => unnamedBy !== undefined);
  return attribute(matchers, { named: writesTo(id), unnamed: mayBeUnnamed ? writesTo(collectionOf(id)) : [] });
}
