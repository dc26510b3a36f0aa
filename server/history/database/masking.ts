// Masks what was stored under other masking rules than today's, or under none.
import { isObjectKey } from '@/lib/k8s/changes/items';
import { patchBetween, undoPatch, type Patch } from '@/lib/k8s/changes/patch';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, type Json } from '@/lib/k8s/json';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { NEVER } from '@/server/history/protocol';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { pack, unpack, type Blob } from './blobs';
import { pages, type Queries } from './database';
import { maskIncidents } from './incidents';

const ITEMS_PER_QUERY = 500;
const CHANGES_PER_QUERY = 200;

type Item = { id: number; key: string; body: Blob | null };
type Change = { seq: number; patch: Blob | null; checkpoint: Blob | null };

export async function maskHistory(db: Queries, redactor: Redactor): Promise<void> {
  const sql = `SELECT id, key, body FROM items WHERE id > ? ORDER BY id LIMIT ${ITEMS_PER_QUERY}`;
  for await (const items of pages<Item>((last) => db.all(sql, last?.id ?? 0)))
    for (const item of items) await maskItem(db, item, redactor);
  // Incident text quotes controller messages, so it is masked like an Event's message.
  const event = { apiVersion: 'v1', kind: 'Event', metadata: { name: 'incident' } };
  await maskIncidents(db, (message) => new Field(redactor.object({ ...event, message })).get('message').string ?? '');
}

/** A patch lacks the surrounding names that identify a credential, so each full version is rebuilt and masked. */
async function maskItem(db: Queries, { id, key, body }: Item, redactor: Redactor): Promise<void> {
  const versionOf = (stored: Json): { stored: Json; masked: Json } => {
    const masked = isObjectKey(key) ? redactor.object(stored as KubeObject) : redactor.event(stored as SourceEvent);
    return { stored, masked: deepEqual(masked, stored) ? stored : masked };
  };
  let after = body ? versionOf(unpack(body) as Json) : undefined;
  if (after && after.masked !== after.stored)
    await db.run('UPDATE items SET body = ? WHERE id = ?', packed(after.masked), id);

  const sql = `SELECT seq, patch, checkpoint FROM changes WHERE item = ? AND seq < ? ORDER BY seq DESC LIMIT ${CHANGES_PER_QUERY}`;
  for await (const changes of pages<Change>((last) => db.all(sql, id, last?.seq ?? NEVER)))
    for (const { seq, patch, checkpoint } of changes) {
      const stored = checkpoint
        ? (unpack(checkpoint) as Json)
        : patch && after && undoPatch(after.stored, unpack(patch) as Patch);
      const before = stored ? versionOf(stored) : undefined;
      const isMasked = before?.masked !== before?.stored;
      if (before && isMasked && checkpoint) {
        await db.run('UPDATE changes SET checkpoint = ? WHERE seq = ?', packed(before.masked), seq);
      }
      if (before && after && patch && (isMasked || after.masked !== after.stored)) {
        await db.run(
          'UPDATE changes SET patch = ? WHERE seq = ?',
          packed(patchBetween(before.masked, after.masked)),
          seq,
        );
      }
      after = before;
    }
}

export async function maskBaselines(db: Queries, redactor: Redactor): Promise<void> {
  const same = 'baseline = ? AND position = ?';
  for (const { baseline, position } of await db.all<{ baseline: string; position: number }>(
    'SELECT baseline, position FROM parts',
  )) {
    const part = await db.first<{ events: Blob }>(`SELECT events FROM parts WHERE ${same}`, baseline, position);
    const events = part ? (unpack(part.events) as SourceEvent[]) : [];
    const masked = events.map((event) => redactor.event(event));
    if (!deepEqual(masked, events))
      await db.run(`UPDATE parts SET events = ? WHERE ${same}`, packed(masked), baseline, position);
  }
}

function packed(value: unknown): Buffer {
  return pack(JSON.stringify(value));
}
