import type { TaskGroup } from '@/server/platform/tasks';
import type { WatchContext } from './context';
import type { Inventory } from './inventory';
import type { Resource } from './resource';
import { Watcher } from './watcher';

/** Chooses where one kind is watched: in the namespaces given, else everywhere, else in the context's namespace. */
export class KindWatch {
  private readonly primary: Watcher[];
  /** Runs for as long as the cluster-wide list is forbidden. */
  private fallback?: Watcher;
  private session?: TaskGroup;

  constructor(
    private readonly context: WatchContext,
    readonly resource: Resource,
    readonly inventory: Inventory,
  ) {
    if (!resource.info.namespaced) this.primary = [this.watcherIn(null)];
    else if (context.namespaces.length > 0) this.primary = context.namespaces.map((name) => this.watcherIn(name));
    else {
      const hooks = { onForbidden: () => this.narrow(), onAllowed: () => this.widen() };
      this.primary = [new Watcher(context, { resource, namespace: null, inventory, ...hooks })];
    }
  }

  get watchers(): Watcher[] {
    return this.fallback ? [...this.primary, this.fallback] : this.primary;
  }

  /** Does nothing if it already runs in this session. */
  start(session: TaskGroup): void {
    if (this.session === session) return;
    this.session = session;
    for (const watcher of this.watchers) watcher.start(session);
  }

  private watcherIn(namespace: string | null): Watcher {
    return new Watcher(this.context, { resource: this.resource, namespace, inventory: this.inventory });
  }

  private narrow(): string[] {
    const { namespace } = this.context.client.target;
    if (this.fallback === undefined && this.session) {
      this.fallback = this.watcherIn(namespace);
      this.fallback.start(this.session);
    }
    return [namespace];
  }

  private widen(): void {
    this.fallback?.remove();
    this.fallback = undefined;
  }
}
