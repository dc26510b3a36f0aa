import type { KindKey } from '@/lib/k8s/identity';
import type { Clock } from '@/server/platform/timing';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import type { Emit } from '@/server/sources/source';
import type { ListLimiter } from './list-limiter';
import type { RedactionPool } from './redaction-pool';

/** An API server that has just started may answer 403 or 404, or leave kinds out of discovery, for this long. */
export const SETTLE_MS = 5000;

/** What the watches of one cluster share. */
export type WatchContext = {
  client: ClusterClient;
  clock: Clock;
  emit: Emit;
  limiter: ListLimiter;
  pool?: RedactionPool;
  /** From `-n`. Empty for the whole cluster. */
  namespaces: readonly string[];
  /** The only kinds to read, for a command that needs few. */
  kinds?: readonly KindKey[];
  /** When the cluster last answered a heartbeat. */
  reachedAt(): number;
  /** The number of watches, over all kinds and namespaces. */
  watchCount(): number;
  /** Asks for a heartbeat now: a failure may be the whole cluster's. */
  checkConnection(): void;
  /** Asks for discovery now: kinds may have come or gone. */
  checkKinds(): void;
  /** Makes every watch recheck its permission, because one of them has gained or lost access. */
  checkAccess(): void;
};
