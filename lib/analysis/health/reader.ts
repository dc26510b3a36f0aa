import { getOrCreate } from '@/lib/k8s/collections';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { QueryCache } from '@/lib/query/cache';
import type { Graph } from '@/lib/store/graph';
import { Topology } from '@/lib/store/topology';
import { ClusterView } from './cluster-view';
import { healthTable } from './health-table';

/** The way to read a graph. It keeps one query cache for each scope. */
export class GraphReader {
  private readonly scopes = new Map<string, Topology>();

  constructor(private readonly graph: Graph) {}

  /** Forgets the caches of all other viewers' scopes. */
  keep(scopes: readonly Scope[]): void {
    const kept = new Set([EVERYTHING, ...scopes].map(({ key }) => key));
    for (const [key, { cache }] of this.scopes) {
      if (!kept.has(key) && this.scopes.delete(key)) this.graph.caches.delete(cache);
    }
  }

  /** Forgets every cache, for a change of settings that any query may have used. */
  reset(): void {
    for (const { cache } of this.scopes.values()) this.graph.caches.delete(cache);
    this.scopes.clear();
  }

  read(scope: Scope, now: number): ClusterView {
    const db = this.viewAt(scope, now);
    prepare(db);
    return db;
  }

  /** Reads only objects, states and counts, without starting the other analyses. For findings, use `read`. */
  readStates(scope: Scope, now: number): ClusterView {
    const db = this.viewAt(scope, now);
    db.cache.drain(db);
    return db;
  }

  /** Precomputes what the next `read` needs, until `mustStop` returns true. Returns true when no work is left. */
  catchUp(scope: Scope, now: number, mustStop: () => boolean): boolean {
    return prepare(this.viewAt(scope, now), mustStop);
  }

  /** Like `catchUp`, but only for states, counts and the eager tables that already exist. */
  catchUpOnStates(scope: Scope, now: number, mustStop: () => boolean): boolean {
    const db = this.viewAt(scope, now);
    return db.cache.drain(db, mustStop);
  }

  private viewAt(scope: Scope, now: number): ClusterView {
    const topology = getOrCreate(this.scopes, scope.key, () => new Topology(this.graph, scope, new QueryCache()));
    this.graph.caches.add(topology.cache);
    topology.cache.advanceTo(now);
    healthTable(topology);
    return new ClusterView(topology);
  }
}

/** Brings every analysis's eager tables up to date. */
export function prepare(db: ClusterView, mustStop?: () => boolean): boolean {
  for (const analysis of db.analyses) analysis.prepare?.(db);
  return db.cache.drain(db, mustStop);
}
