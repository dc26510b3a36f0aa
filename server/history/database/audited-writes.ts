// Audit log entries are stored as they arrive and joined to changes at read time, so either may be written first.
import { attribute, matchersOf, type SeenChange } from '@/lib/analysis/audit/matchers';
import { collectionOf, type AuditedWrite, type TargetedWrite } from '@/lib/analysis/audit/write';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Attribution } from '@/lib/k8s/wire';
import { gapBegunBy } from './gaps';
import { withColumns } from './tables';
import type { Database, Queries } from './database';

/** The API server ends a request after a minute, unless it is told otherwise. */
const LONGEST_REQUEST_MS = 60_000;

export function addWrites(db: Database, writes: readonly TargetedWrite[]): Promise<void> {
  const rows = writes.map(({ target, write }) => [target, write.ended, write.auditId, JSON.stringify(write)]);
  return db.insert(withColumns('writes'), rows, 'ON CONFLICT DO NOTHING');
}

export function dropOldWrites(db: Queries): Promise<void> {
  return db.run(
    "DELETE FROM writes WHERE ended < (SELECT value FROM marks WHERE name = 'since') - ?",
    LONGEST_REQUEST_MS,
  );
}

export async function hasWrites(db: Queries): Promise<boolean> {
  return (await db.number('SELECT 1 FROM writes LIMIT 1')) !== undefined;
}

/** For a change that was found later, `inGapAt` is a time in the first gap in which it may have happened. */
export async function attributionOf(
  db: Queries,
  id: ObjectId,
  change: SeenChange,
  inGapAt: number | undefined,
): Promise<Attribution | undefined> {
  const unwatchedSince = inGapAt === undefined ? undefined : await gapBegunBy(db, inGapAt);
  if (inGapAt !== undefined && unwatchedSince === undefined) return undefined;
  const matchers = matchersOf({ ...change, unwatchedSince });
  if (matchers.length === 0) return undefined;
  const from = Math.min(...matchers.map((matcher) => matcher.from));
  const to = Math.max(...matchers.map((matcher) => matcher.to)) + LONGEST_REQUEST_MS;
  const sql = 'SELECT json FROM writes WHERE target = ? AND ended BETWEEN ? AND ? ORDER BY ended, audit_id';
  const writesTo = async (target: string): Promise<AuditedWrite[]> =>
    (await db.all<{ json: string }>(sql, target, from, to)).map(({ json }) => JSON.parse(json) as AuditedWrite);
  const mayBeUnnamed = matchers.some(({ unnamedBy }) => unnamedBy !== undefined);
  return attribute(matchers, {
    named: await writesTo(id),
    unnamed: mayBeUnnamed ? await writesTo(collectionOf(id)) : [],
  });
}
