import type { Config } from '@/lib/config/schema';
import type { Graph } from '@/lib/store/graph';
import type { AuditFeed } from '@/server/sources/audit/audit-feed';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { Source } from '@/server/sources/source';
import type { EventFeed } from './event-feed';

/** All that history needs of an engine: its redacted events, and the means to store and replay them. */
export type EngineFeed = {
  readonly source: Pick<Source, 'info' | 'api' | 'now'>;
  readonly feed: EventFeed;
  readonly audit?: Pick<AuditFeed, 'subscribe'>;
  readonly redactor: Redactor;
  readonly settings: { readonly current: Config };
  readonly emptyGraph: () => Graph;
};
