import { declaredIds, isDeclared } from '@/lib/analysis/drift/providers';
import { isOfKind, parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Graph } from '@/lib/store/graph';
import { DECLARED } from '@/lib/store/inputs';
import type { GraphChange } from '@/lib/store/plugin';
import type { SchemaFeed } from '@/server/sources/schemas/schema-feed';

/** Fetches OpenAPI schemas on demand, and only for kinds that are checked for drift, since schemas are large. */
export class SchemaFollower {
  private isConnected = false;

  constructor(
    private readonly graph: Graph,
    private readonly feed: Pick<SchemaFeed, 'want' | 'forget' | 'idle'>,
  ) {
    graph.subscribe((change) => this.follow(change));
  }

  /** Asks for every schema that is needed and not yet fetched. */
  fetchAll(): void {
    this.wantFor(declaredIds(this.graph));
  }

  idle(): Promise<void> {
    return this.feed.idle();
  }

  private follow(change: GraphChange): void {
    const { graph } = this;
    if (change.type === 'input' && change.input === DECLARED) this.wantFor(change.ids);
    else if (change.type === 'object' && change.after && isDeclared(graph, change.id)) this.want(change.after.kindKey);
    else if (change.type === 'source') {
      const wasConnected = this.isConnected;
      this.isConnected = graph.connection.status === 'connected';
      if (wasConnected || !this.isConnected) return;
      this.feed.forget();
      this.fetchAll();
    }
  }

  private wantFor(ids: readonly ObjectId[]): void {
    let last: KindKey | undefined;
    for (const id of ids) {
      // Objects of one kind tend to follow each other.
      if (last === undefined || !isOfKind(id, last)) this.want((last = parseId(id).kindKey));
    }
  }

  private want(kind: KindKey): void {
    const version = this.graph.coverage.resourceOf(kind)?.version;
    if (version === undefined || this.graph.schemas.isDefinedByCrd(kind)) return;
    const group = kind.slice(0, kind.indexOf('/'));
    this.feed.want(group === 'core' ? version : `${group}/${version}`);
  }
}
