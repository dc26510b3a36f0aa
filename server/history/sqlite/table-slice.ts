import type { Queries } from '@/server/history/database/database';
import { HISTORY_TABLES, type HistoryTable, type TableRow } from '@/server/history/database/tables';
import type { Slice } from '@/server/history/protocol';

const ROWS = 500;

export async function tableSlice(db: Queries, table: HistoryTable, after: number): Promise<Slice<TableRow>> {
  const columns = HISTORY_TABLES[table];
  // `writes` has no rowid.
  const sql =
    table === 'writes'
      ? `SELECT ?1 + ${ROWS} AS next, ${columns} FROM writes ORDER BY target, ended, audit_id LIMIT ${ROWS} OFFSET ?1`
      : `SELECT rowid AS next, ${columns} FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ${ROWS}`;
  const rows = await db.all<{ next: number } & Record<string, TableRow[number]>>(sql, after);
  const names = columns.split(/,\s*/);
  return { rows: rows.map((row) => names.map((name) => row[name] ?? null)), next: rows.at(ROWS - 1)?.next };
}
