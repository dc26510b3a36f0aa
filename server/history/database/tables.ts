/** The tables of a history with their columns, which both databases have under these names. */
export const HISTORY_TABLES = {
  items: 'id, key, kind, namespace, owner, state, first_seq, last_seq, patches, body',
  changes: `seq, at, item, kind, namespace, type, found_later, managers, state_before, state_after, rollout, patch,
    checkpoint, is_change, cause`,
  gaps: 'began, ended, reason, kind, namespace',
  writes: 'target, ended, audit_id, json',
  incidents: 'id, key, opened, closed, body',
  alerts: 'key, json',
  marks: 'name, value',
};

export type HistoryTable = keyof typeof HISTORY_TABLES;
/** In the order of the table's columns. */
export type TableRow = (string | number | Uint8Array | ArrayBuffer | null)[];

export function withColumns(table: HistoryTable): string {
  return `${table} (${HISTORY_TABLES[table]})`;
}
