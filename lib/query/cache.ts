import { getOrCreate } from '@/lib/k8s/collections';
import { DependencyGraph } from './dependency-graph';

/**
 * The context that queries are computed from. A `variant` is a parameter of all queries, such as a baseline to compare
 * with. Each variant has its own cached values.
 */
export type Db = { readonly cache: QueryCache; readonly variant?: object };

export type Table = {
  /** Invalidates every value. */
  clear(): void;
  /** Evicts the values that have no dependents and have not been read since the last sweep. */
  sweep?(): void;
  notice?(change: never): void;
  drain?(db: never, mustStop?: () => boolean): boolean;
};

type Tables = { byDefinition: Map<unknown, Table>; eager: Table[]; usedAt: number };

const NOW = Symbol('now');
const SWEEP_MS = 60_000;
const IDLE_VARIANT_MS = 5 * 60_000;

/** The values of all queries for one source of inputs, at one revision and one time. */
export class QueryCache {
  readonly graph = new DependencyGraph();
  /** Rises whenever a value may have changed. */
  revision = 0;
  private readonly variants = new Map<object | undefined, Tables>();
  private time = -Infinity;
  private sweptAt = -Infinity;

  /** A query that reads `now` is recomputed whenever the time advances. `reached` is cheaper. */
  get now(): number {
    this.graph.read(NOW);
    return this.time;
  }

  /** Whether `time` has passed. If not, the calling query is invalidated at that time. */
  reached(time: number): boolean {
    if (time > this.time) this.graph.waitFor(time);
    return time <= this.time;
  }

  /** `create` is called once for each variant, and is also the table's cache key. */
  table<T extends Table>(create: (graph: DependencyGraph, variant?: object) => T, variant?: object): T {
    const tables = this.tablesOf(variant);
    const known = tables.byDefinition.get(create);
    if (known) return known as T;
    const table = create(this.graph, variant);
    tables.byDefinition.set(create, table);
    if (table.drain) tables.eager.push(table);
    return table;
  }

  /** Call for each write, after its inputs have been invalidated. */
  notice(change: unknown): void {
    this.revision++;
    for (const { eager } of this.variants.values()) for (const table of eager) table.notice?.(change as never);
  }

  advanceTo(now: number): void {
    if (now === this.time) return;
    // Deadlines that have passed are not kept, so all values are invalidated if the clock goes back.
    const isEarlier = now < this.time;
    if (isEarlier) for (const tables of this.variants.values()) clear(tables);
    this.time = now;
    this.graph.invalidate(NOW);
    if (this.graph.passTime(now) || isEarlier) this.revision++;
    if (now - this.sweptAt >= SWEEP_MS) this.sweep();
  }

  /** Brings the eager tables up to date, which must come before any query. False if `mustStop` stopped it early. */
  drain(db: Db, mustStop?: () => boolean): boolean {
    const eager = [...this.tablesOf(undefined).eager, ...(db.variant ? this.tablesOf(db.variant).eager : [])];
    return eager.every((table) => table.drain?.(db as never, mustStop));
  }

  private tablesOf(variant: object | undefined): Tables {
    const tables = getOrCreate(this.variants, variant, () => ({ byDefinition: new Map(), eager: [], usedAt: 0 }));
    tables.usedAt = this.time;
    return tables;
  }

  private sweep(): void {
    this.sweptAt = this.time;
    for (const [variant, tables] of this.variants) {
      for (const table of tables.byDefinition.values()) table.sweep?.();
      if (variant === undefined || this.time - tables.usedAt < IDLE_VARIANT_MS) continue;
      clear(tables);
      this.variants.delete(variant);
    }
  }
}

function clear({ byDefinition }: Tables): void {
  for (const table of byDefinition.values()) table.clear();
}
