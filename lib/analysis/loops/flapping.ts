import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import {
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  HPA,
  JOB,
  POD,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  STATEFUL_SET,
} from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { LONGEST_PAUSE_MS, Trail, type Loop } from './loop';
import { Recent } from './recent';

const FLIPS = 6;
/** These kinds take their state from their pods, so flapping is reported on the pods. */
const FOLLOWS_PODS = new Set([
  ...[DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET, JOB, CRON_JOB, HPA],
  'policy/PodDisruptionBudget',
]);

/** Finds objects that keep failing and recovering while their spec is unchanged. */
export class Flapping {
  private readonly trails = new Recent<{ trail: Trail; epoch: string }>();
  readonly memories = [this.trails];

  notice(before: Summary, after: Summary, object: KubeObject, at: number): Loop | undefined {
    const health = healthOf(after);
    if (health === undefined || FOLLOWS_PODS.has(after.kindKey)) return undefined;
    const known = this.trails.get(after.id);
    // Tracking starts at the first failure, so a healthy object uses no memory.
    if (known === undefined && health.isWell) return undefined;
    const epoch = epochOf(object);
    const trail = known?.epoch === epoch && known.trail.isOpenAt(at) ? known.trail : new Trail();
    const isFall = !health.isWell && (after.kindKey !== POD || before.facts.ready === true);
    if (trail.last ? trail.last.value === health.word : !isFall) return undefined;
    trail.add({ at, value: health.word });
    this.trails.set(after.id, { trail, epoch });
    return trail.hasRun(FLIPS, LONGEST_PAUSE_MS) ? trail.toLoop('flapping', after.id) : undefined;
  }
}

/** Undefined for intermediate states, since many controllers report `progressing` on every reconcile. */
function healthOf({ kindKey, facts, health: { state } }: Summary): { word: string; isWell: boolean } | undefined {
  if (kindKey !== POD) {
    return state === 'converged' || state === 'degraded' ? { word: state, isWell: state === 'converged' } : undefined;
  }
  return facts.dormant ? undefined : { word: facts.ready ? 'ready' : 'not ready', isWell: facts.ready === true };
}

/** Changes with a new spec or a restart, either of which explains a state change. A crash loop has its own finding. */
function epochOf(object: KubeObject): string {
  const root = new Field(object);
  const restarts = ['initContainerStatuses', 'containerStatuses']
    .flatMap((list) => root.itemsAt('status', list))
    .map((status) => status.get('restartCount').number);
  return [object.metadata.uid, root.get('metadata', 'generation').number, ...restarts].join();
}
