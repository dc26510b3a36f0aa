import type { KindKey } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import { EVERY_KIND, type Coverage } from '@/lib/k8s/source-event';
import type { TaskGroup } from '@/server/platform/tasks';
import { statusOf } from '@/server/sources/cluster/connect/errors';
import type { WatchContext } from './context';
import type { Discovery } from './discovery';
import { Inventory } from './inventory';
import { KindWatch } from './kind-watch';
import { ListWatch } from './list-watch';
import { RANK, type Resource } from './resource';
import type { Watcher } from './watcher';

/** The kinds that are watched, kept in step with discovery. */
export class KindSet {
  private readonly kinds = new Map<KindKey, KindWatch>();
  private deadGroups = new Map<string, string>();

  constructor(private readonly context: WatchContext) {}

  get watchers(): Watcher[] {
    return [...this.kinds.values()].flatMap((kind) => kind.watchers);
  }

  /** Announces and starts what is new, and resumes what an outage stopped. Removes nothing. */
  add({ resources, deadGroups }: Discovery, session: TaskGroup): void {
    for (const [key, resource] of resources) {
      if (this.context.kinds?.includes(key) === false) this.reportUnread(resource);
      else if (!this.kinds.has(key)) this.kinds.set(key, this.create(resource));
    }
    for (const kind of this.kinds.values()) kind.start(session);

    for (const group of this.deadGroups.keys()) {
      if (!deadGroups.has(group)) this.reportGroup(group, { status: 'removed' });
    }
    for (const [group, message] of deadGroups) {
      if (this.deadGroups.get(group) !== message) this.reportGroup(group, { status: 'unavailable', message });
    }
    this.deadGroups = deadGroups;
  }

  /** Follows kinds to their new version, and drops those that are gone. */
  async prune({ resources, deadGroups }: Discovery, session: TaskGroup): Promise<void> {
    const absent: KindWatch[] = [];
    for (const [key, kind] of this.kinds) {
      const resource = resources.get(key);
      if (deadGroups.has(kind.resource.group)) continue;
      if (resource === undefined) absent.push(kind);
      else if (!deepEqual(resource, kind.resource)) this.replace(kind, resource, session);
    }
    await Promise.all(
      absent.map(async (kind) => {
        if ((await this.isGone(kind.resource, session.signal)) && !session.signal.aborted) this.drop(kind);
      }),
    );
  }

  private create(resource: Resource, inventory = new Inventory(resource.key, this.context.emit)): KindWatch {
    return new KindWatch(this.context, resource, inventory);
  }

  private replace(old: KindWatch, resource: Resource, session: TaskGroup): void {
    if (old.resource.info.namespaced !== resource.info.namespaced) this.drop(old);
    for (const watcher of old.watchers) watcher.remove();
    old.inventory.forgetVersions();
    const kind = this.create(resource, old.inventory);
    this.kinds.set(resource.key, kind);
    kind.start(session);
  }

  private drop({ resource, inventory, watchers }: KindWatch): void {
    this.kinds.delete(resource.key);
    for (const watcher of watchers) watcher.remove();
    for (const entry of inventory.unmarkedSince(Infinity, () => true)) inventory.delete(...entry);
  }

  /**
   * Discovery can be partial, so list the kind to confirm. A 403 counts as gone, since authorization runs before a 404.
   */
  private async isGone(resource: Resource, signal: AbortSignal): Promise<boolean> {
    const { client, limiter } = this.context;
    try {
      await limiter.run(RANK.events, signal, () => new ListWatch(client, resource, null).peek(signal));
      return false;
    } catch (error) {
      return statusOf(error) === 404 || statusOf(error) === 403;
    }
  }

  /** Reports a kind that is not read, so that a command can still resolve its names and scope. */
  private reportUnread({ key: kind, info: resource }: Resource): void {
    const coverage: Coverage = { kind, namespace: null, status: 'unavailable', message: 'It is not read.', resource };
    this.context.emit({ type: 'coverage', coverage });
  }

  /** The kinds of a group whose discovery failed are unknown, so its coverage is reported under `GROUP/*`. */
  private reportGroup(group: string, state: Pick<Coverage, 'status' | 'message'>): void {
    this.context.emit({ type: 'coverage', coverage: { kind: `${group}/${EVERY_KIND}`, namespace: null, ...state } });
  }
}
