// docs/history.md describes these tables. A released migration never changes: add another to the end of its list.
// - `marks`: see `Mark` in database/marks.ts for the meaning of each row.
// - `writes.target` is an object's id, with an empty name if the audit log gives none.
// - `gaps` has no rows for `unlisted` gaps, which are derived from changes to the `#coverage` items.

import type { Queries } from '@/server/history/database/database';
import { maskBaselines, maskHistory } from '@/server/history/database/masking';
import type { Redactor } from '@/server/sources/redaction/redactor';

export type Schema = {
  applicationId: number;
  migrations: readonly string[];
  /** Masks the credentials in all that is stored. */
  mask(db: Queries, redactor: Redactor): Promise<void>;
};

/** The rules under which the file's content has been masked. */
const MASKING = 'CREATE TABLE masking (rules TEXT NOT NULL) STRICT;';

export const HISTORY: Schema = {
  applicationId: 0x44_4d_48_49,
  migrations: [
    `CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT;
     CREATE TABLE items (
       id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE,
       kind TEXT NOT NULL, namespace TEXT NOT NULL, owner TEXT, state TEXT,
       first_seq INTEGER NOT NULL, last_seq INTEGER NOT NULL, patches INTEGER NOT NULL, body BLOB
     ) STRICT;
     CREATE INDEX items_by_namespace ON items (namespace);
     CREATE INDEX items_by_owner ON items (owner) WHERE owner IS NOT NULL;
     CREATE INDEX items_gone ON items (last_seq) WHERE body IS NULL;
     CREATE TABLE changes (
       seq INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, item INTEGER NOT NULL,
       kind TEXT NOT NULL, namespace TEXT NOT NULL, type TEXT, found_later INTEGER NOT NULL,
       managers TEXT, state_before TEXT, state_after TEXT, rollout INTEGER, patch BLOB, checkpoint BLOB
     ) STRICT;
     CREATE INDEX changes_by_time ON changes (at);
     CREATE INDEX changes_by_item ON changes (item);
     CREATE INDEX changes_by_namespace ON changes (namespace);
     CREATE INDEX changes_by_rollout ON changes (rollout) WHERE rollout IS NOT NULL;
     CREATE TABLE gaps (
       began INTEGER NOT NULL, ended INTEGER, reason TEXT NOT NULL, kind TEXT, namespace TEXT
     ) STRICT;`,
    `CREATE TABLE writes (
       target TEXT NOT NULL, ended INTEGER NOT NULL, audit_id TEXT NOT NULL, json TEXT NOT NULL,
       PRIMARY KEY (target, ended, audit_id)
     ) STRICT, WITHOUT ROWID;
     CREATE INDEX writes_by_time ON writes (ended);`,
    MASKING,
    // Earlier rows do not say which fields changed, so they are judged by their object and managers.
    `ALTER TABLE changes ADD COLUMN is_change INTEGER NOT NULL DEFAULT 0;
     ALTER TABLE changes ADD COLUMN cause INTEGER;
     UPDATE changes SET is_change = 1 WHERE type IN ('created', 'changed', 'recreated', 'deleted')
       AND kind NOT IN ('core/Endpoints', 'coordination.k8s.io/Lease')
       AND (managers GLOB '*"kubectl*' OR kind = 'helm.sh/Release' OR item IN (SELECT id FROM items WHERE owner IS NULL)
         AND ifnull(managers, '') NOT IN ('["kube-controller-manager"]', '["kubelet"]', '["kube-apiserver"]'));
     CREATE INDEX changes_wanted ON changes (seq) WHERE is_change;
     CREATE INDEX changes_by_cause ON changes (cause) WHERE cause IS NOT NULL;
     CREATE TABLE incidents (
       id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, opened INTEGER NOT NULL, closed INTEGER, body BLOB NOT NULL
     ) STRICT;
     CREATE INDEX incidents_by_end ON incidents (closed);
     DROP INDEX items_gone;
     CREATE TABLE alerts (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;`,
  ],
  mask: maskHistory,
};

export const BASELINES: Schema = {
  applicationId: 0x44_4d_42_4c,
  migrations: [
    `CREATE TABLE baselines (name TEXT PRIMARY KEY, at INTEGER NOT NULL, objects INTEGER NOT NULL) STRICT;
     CREATE TABLE parts (
       baseline TEXT NOT NULL, position INTEGER NOT NULL, events BLOB NOT NULL, PRIMARY KEY (baseline, position)
     ) STRICT;`,
    MASKING,
    'CREATE TABLE acceptances (finding TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;',
  ],
  mask: maskBaselines,
};
