import pLimit from 'p-limit';
import { AUDIT } from '@/lib/analysis/audit/attribution';
import { observedWrite } from '@/lib/analysis/audit/observed-write';
import type { AuditTrail } from '@/lib/analysis/audit/trail';
import type { TargetedWrite } from '@/lib/analysis/audit/write';
import { isDeclared } from '@/lib/analysis/drift/providers';
import { unique } from '@/lib/k8s/collections';
import { idOf, isOfKind, objectId, splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { NAMESPACE, POD } from '@/lib/k8s/kind-keys';
import type { Problem, SourceEvent } from '@/lib/k8s/source-event';
import { counted, pluralOf } from '@/lib/k8s/text';
import type { Graph } from '@/lib/store/graph';
import { log, logProblem } from '@/server/platform/log';
import { sleep, SYSTEM_CLOCK } from '@/server/platform/timing';
import { AuditLog, type ReadWrite } from './audit-log';

/** Polling works on every file system, mounted ones too. */
const POLL_MS = 200;
/** Writes are queued, since a new CRD's objects may be written before discovery reports the kind. */
const MOST_WAITING = 500;

type Listener = (writes: readonly TargetedWrite[]) => void;

/** Feeds an audit log's writes to one graph's audit trail, and to other listeners. */
export class AuditFeed {
  private readonly log: AuditLog;
  private readonly oneAtATime = pLimit(1);
  private readonly listeners = new Set<Listener>();
  /** By `group/resource`. */
  private kinds?: Map<string, KindKey>;
  private waiting: ReadWrite[] = [];
  private skipsTold = 0;

  constructor(
    path: string,
    private readonly graph: Graph,
    private readonly trail: AuditTrail,
  ) {
    this.log = new AuditLog(path);
  }

  get problem(): Problem | undefined {
    return this.log.problem;
  }

  subscribe(listener: Listener): void {
    this.listeners.add(listener);
  }

  /** Call with each redacted event, before the graph applies it. */
  notice(event: SourceEvent, at: number): void {
    if (event.type === 'coverage' || event.type === 'connection') this.kinds = undefined;
    if (event.type !== 'upsert' && event.type !== 'delete') return;
    const [id, after] = event.type === 'upsert' ? [idOf(event.object), event.object] : [event.id];
    const observed = observedWrite(this.graph, id, after, at);
    if (observed) this.trail.addObserved(id, observed);
  }

  /** Starts once the kinds are known, since a log line cannot be matched to an object before that. */
  async run(isListed: () => boolean, signal: AbortSignal): Promise<void> {
    let hasBegun = false;
    while (!signal.aborted) {
      hasBegun ||= isListed();
      if (hasBegun) await this.catchUp(signal);
      await sleep(SYSTEM_CLOCK, POLL_MS, signal);
    }
    await this.oneAtATime(() => this.log.close());
  }

  /** Resolves when all that the file holds now has been read. */
  catchUp(signal?: AbortSignal): Promise<void> {
    return this.oneAtATime(async () => {
      const before = this.problem?.message;
      if (this.kinds === undefined) this.file(this.waiting.splice(0));
      for await (const writes of this.log.read()) {
        if (signal?.aborted) return;
        this.file(writes);
      }
      this.tellOfTrouble(before);
    });
  }

  private file(logged: readonly ReadWrite[]): void {
    const writes = logged.flatMap((each) => this.targeted(each) ?? []);
    this.waiting = this.waiting.slice(-MOST_WAITING);
    if (writes.length === 0) return;
    const lasting = writes.filter((each) => this.mayBeDrift(each));
    for (const write of lasting) this.trail.addWrite(write);
    const ids = unique(lasting.map(({ target }) => target)).filter((target) => !target.endsWith('/'));
    if (lasting.length > 0) this.graph.announce({ type: 'input', input: AUDIT, ids });
    for (const listener of this.listeners) listener(writes);
  }

  /** Undefined for objects outside this source, and for Events and Lease renewals, which are not changes. */
  private targeted(logged: ReadWrite): TargetedWrite | undefined {
    const { group, resource, name = '', write } = logged;
    if (resource === 'events' || resource.endsWith('reviews')) return undefined;
    if (resource === 'leases' && write.action === 'update') return undefined;
    const kind = (this.kinds ??= this.knownKinds()).get(`${group || 'core'}/${resource}`);
    if (kind === undefined) {
      this.waiting.push(logged);
      return undefined;
    }
    // The audit log gives a Namespace its own name as its namespace.
    const namespace = kind === NAMESPACE ? null : logged.namespace || null;
    const { coverage } = this.graph;
    const isShown = coverage.resourceOf(kind) === undefined || coverage.lookup(kind, namespace) !== undefined;
    return isShown ? { target: objectId(kind, namespace, name), write } : undefined;
  }

  /** Status writes and workloads' pods make up most writes, and would evict the rest. */
  private mayBeDrift({ target, write }: TargetedWrite): boolean {
    if (write.subresource === 'status') return false;
    return !isOfKind(target, POD) || !write.user.name.startsWith('system:') || isDeclared(this.graph, target);
  }

  /** Files have no API discovery, so resource names are guessed from the kind's usual plural. */
  private knownKinds(): Map<string, KindKey> {
    const { coverage, objects, catalog } = this.graph;
    const keys = unique([...objects.kinds(), ...coverage.all().map(({ kind }) => kind)]);
    return new Map(
      keys.map((key) => {
        const { group, kind } = splitKindKey(key);
        const plural = coverage.resourceOf(key)?.plural ?? catalog.get(key).plural ?? pluralOf(kind.toLowerCase());
        return [`${group}/${plural}`, key];
      }),
    );
  }

  private tellOfTrouble(before: string | undefined): void {
    const { problem, skipped, path } = this.log;
    if (problem?.message !== before) {
      if (problem) logProblem('warning', problem);
      this.graph.announce({ type: 'input', input: AUDIT, ids: [] });
    }
    // Warn again only when the count has grown tenfold, so that a damaged audit log cannot flood stderr.
    if (problem || skipped <= this.skipsTold * 10) return;
    this.skipsTold = skipped;
    log(`warning: skipped ${counted(skipped, 'line')} of ${path}: not a whole audit event.`);
  }
}
