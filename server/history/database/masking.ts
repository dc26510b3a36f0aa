// Masks what was stored under other masking rules than today's, or under none.
import { isObjectKey } from '@/lib/k8s/changes/items';
import { patchBetween, undoPatch, type Patch } from '@/lib/k8s/changes/patch';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, type Json } from '@/lib/k8s/json';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { NEVER } from '@/server/history/protocol';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { maskIncidents } from './incidents';
import { pack, paged, unpack, type Blob, type Sqlite } from './sqlite';

const ITEMS_PER_QUERY = 500;
const CHANGES_PER_QUERY = 200;

type Item = { id: number; key: string; body: Blob | null };
type Change = { seq: number; patch: Blob | null; checkpoint: Blob | null };

export function maskHistory(db: Sqlite, redactor: Redactor): void {
  const sql = `SELECT id, key, body FROM items WHERE id > ? ORDER BY id LIMIT ${ITEMS_PER_QUERY}`;
  for (const item of paged<Item>((last) => db.all(sql, last?.id ?? 0))) maskItem(db, item, redactor);
  // A sentence quotes controllers, as an Event does.
  const event = { apiVersion: 'v1', kind: 'Event', metadata: { name: 'incident' } };
  maskIncidents(db, (message) => new Field(redactor.object({ ...event, message })).get('message').string ?? '');
}

/** A patch holds only a field's two values, without the name that makes them credentials. So each version is rebuilt. */
function maskItem(db: Sqlite, { id, key, body }: Item, redactor: Redactor): void {
  const versionOf = (stored: Json): { stored: Json; masked: Json } => {
    const masked = isObjectKey(key) ? redactor.object(stored as KubeObject) : redactor.event(stored as SourceEvent);
    return { stored, masked: deepEqual(masked, stored) ? stored : masked };
  };
  let after = body ? versionOf(unpack(body) as Json) : undefined;
  if (after && after.masked !== after.stored)
    db.run('UPDATE items SET body = ? WHERE id = ?', packed(after.masked), id);

  const sql = `SELECT seq, patch, checkpoint FROM changes WHERE item = ? AND seq < ? ORDER BY seq DESC LIMIT ${CHANGES_PER_QUERY}`;
  for (const { seq, patch, checkpoint } of paged<Change>((last) => db.all(sql, id, last?.seq ?? NEVER))) {
    const stored = checkpoint
      ? (unpack(checkpoint) as Json)
      : patch && after && undoPatch(after.stored, unpack(patch) as Patch);
    const before = stored ? versionOf(stored) : undefined;
    const isMasked = before?.masked !== before?.stored;
    if (before && isMasked && checkpoint) {
      db.run('UPDATE changes SET checkpoint = ? WHERE seq = ?', packed(before.masked), seq);
    }
    if (before && after && patch && (isMasked || after.masked !== after.stored)) {
      db.run('UPDATE changes SET patch = ? WHERE seq = ?', packed(patchBetween(before.masked, after.masked)), seq);
    }
    after = before;
  }
}

export function maskBaselines(db: Sqlite, redactor: Redactor): void {
  for (const { id } of db.all<{ id: number }>('SELECT rowid AS id FROM parts')) {
    const [part] = db.all<{ events: Blob }>('SELECT events FROM parts WHERE rowid = ?', id);
    const events = part ? (unpack(part.events) as SourceEvent[]) : [];
    const masked = events.map((event) => redactor.event(event));
    if (!deepEqual(masked, events)) db.run('UPDATE parts SET events = ? WHERE rowid = ?', packed(masked), id);
  }
}

function packed(value: unknown): Buffer {
  return pack(JSON.stringify(value));
}
