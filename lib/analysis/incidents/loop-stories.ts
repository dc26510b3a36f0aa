import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { LOOP_RULES } from '@/lib/analysis/loops/loop';
import { getOrCreate, groupBy, reachable } from '@/lib/k8s/collections';
import { overlaps } from '@/lib/k8s/field';
import { isOfKind, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE, NODE, POD, SERVICE } from '@/lib/k8s/kind-keys';
import type { Finding } from '@/lib/k8s/wire';
import { ENDPOINTS } from '@/lib/kinds/networking/keys';
import { ancestorsOf } from '@/lib/store/family';
import type { Incident } from './incident';

/** Groups each loop finding with the findings that it causes. */
export class LoopStories {
  /** For each leading finding, the findings that it causes. */
  readonly followers = new Map<Finding, Finding[]>();
  private readonly leaders = new Map<Finding, Finding>();
  private readonly byObject: Map<ObjectId, Finding[]>;

  constructor(
    private readonly db: ClusterView,
    findings: readonly Finding[],
  ) {
    const loops = findings.filter(({ loop }) => loop);
    this.byObject = groupBy(loops, ({ object }) => object);
    const families = groupBy(loops, ({ object }) => this.topOf(object));
    for (const family of families.values()) {
      family.sort((a, b) => LOOP_RULES.indexOf(a.rule) - LOOP_RULES.indexOf(b.rule));
      for (const loop of family) {
        const leader = this.outerCause(loop) ?? family.find((other) => explains(other, loop)) ?? loop;
        this.leaders.set(loop, leader);
      }
    }
    for (const loop of loops) this.follow(loop, loop === this.leaderOf(loop) ? [] : [loop]);
  }

  topOf(id: ObjectId): ObjectId {
    return this.chainTo(id)[0] ?? id;
  }

  /** The chain from an object's top controller down to the object. */
  chainTo(id: ObjectId): ObjectId[] {
    const { topology } = this.db;
    const summary = topology.get(id);
    return [id, ...(summary ? ancestorsOf(topology, summary) : []).map((owner) => owner.id)].reverse();
  }

  /** Claims drift that a loop explains: in a field that is fought over, or of an object that keeps being recreated. */
  takesDrift(drift: Finding): boolean {
    const cause = this.byObject
      .get(drift.object)
      ?.find(({ rule, field }) =>
        rule === 'fight' ? field && drift.field && overlaps(field, drift.field) : rule === 'recreation' && !drift.field,
      );
    return this.follow(cause, [drift]);
  }

  /** Claims a failure that a loop explains: its culprit is flapping, keeps being recreated, or is fought over. */
  takesFailure({ culprit, findings }: Incident): boolean {
    if (!this.byObject.has(culprit)) return false;
    const isStall = findings.every(({ rule }) => rule === 'stalled');
    const cause = this.byObject
      .get(culprit)
      ?.find(({ rule }) => rule === 'flapping' || rule === 'recreation' || (rule === 'fight' && isStall));
    return this.follow(cause, findings);
  }

  private follow(cause: Finding | undefined, findings: readonly Finding[]): boolean {
    if (cause === undefined) return false;
    const followers = getOrCreate(this.followers, this.leaderOf(cause), () => []);
    for (const finding of findings) followers.push(finding);
    return true;
  }

  /** Owner references may form a cycle, so leaders may too. */
  private leaderOf(loop: Finding): Finding {
    return [...reachable([loop], (each) => [this.leaders.get(each) ?? each])].at(-1) ?? loop;
  }

  /**
   * A loop elsewhere that explains this one: a Namespace's explains its contents', a Service's its Endpoints', and a
   * Node's its pods' readiness.
   */
  private outerCause({ rule, object }: Finding): Finding | undefined {
    const { kindKey, namespace, name } = parseId(object);
    const causes: ObjectId[] = [];
    if (rule === 'recreation' && namespace !== null) causes.push(objectId(NAMESPACE, null, namespace));
    if (rule === 'recreation' && kindKey === ENDPOINTS) causes.push(objectId(SERVICE, namespace, name));
    if (rule === 'flapping' && kindKey === POD) {
      causes.push(...this.db.topology.outgoing(object).flatMap(({ to }) => (isOfKind(to, NODE) ? to : [])));
    }
    return causes.flatMap((id) => this.byObject.get(id) ?? []).find((outer) => outer.rule === rule);
  }
}

/** Under one top-level owner, fights between the same managers are one incident, whichever fields they touch. */
function explains(cause: Finding, loop: Finding): boolean {
  if (loop.rule !== 'fight' && loop.rule !== 'revert') return cause.rule !== 'revert';
  return cause.rule === loop.rule && cause.managers?.join() === loop.managers?.join();
}
