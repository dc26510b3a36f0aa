import { apiTime } from '@/lab/api/objects';
import { Application, REPLICAS, type ApplicationPlan } from './application';
import { puts, type Write } from './etcd';

/** What the controllers and a kubelet write as an application moves to its next revision, a pod at a time. */
function* rollout(old: Application, next: Application): Generator<Write> {
  yield { type: 'put', object: next.deployment(0) };
  for (let replica = 0; replica < REPLICAS; replica++) {
    yield { type: 'put', object: next.replicaSet(replica + 1) };
    for (const phase of ['creating', 'starting', 'ready'] as const)
      yield { type: 'put', object: next.pod(replica, phase) };
    yield { type: 'put', object: old.replicaSet(REPLICAS - replica - 1) };
    yield { type: 'put', object: old.pod(replica, 'leaving') };
    yield { type: 'delete', object: old.pod(replica, 'leaving') };
  }
  yield { type: 'put', object: next.endpointSlice() };
  yield { type: 'put', object: next.deployment() };
  yield { type: 'delete', object: old.replicaSet(0) };
}

/** Rolls the applications out in turn, again and again, several at once. */
export class Rollouts {
  private readonly revisions = new Map<ApplicationPlan, { revision: number; application: Application }>();
  private running: Generator<Write>[] = [];
  private started = 0;

  constructor(private readonly plans: readonly ApplicationPlan[]) {}

  /** The next write of each rollout. New ones start, one a step, until `atOnce` are under way. */
  step(atOnce: number): Write[] {
    if (this.running.length < atOnce) this.running.push(this.start());
    const steps = this.running.map((each) => ({ each, next: each.next() }));
    this.running = steps.flatMap(({ each, next }) => (next.done ? [] : [each]));
    return steps.flatMap(({ next }) => (next.done ? [] : [next.value]));
  }

  /** The writes that put every application back as it was seeded. No rollout may be under way. */
  *undo(): Generator<Write> {
    for (const [plan, { application }] of this.revisions) {
      yield { type: 'delete', object: application.replicaSet() };
      for (let replica = 0; replica < REPLICAS; replica++) {
        yield { type: 'delete', object: application.pod(replica, 'ready') };
      }
      yield* puts(new Application(plan).objects());
    }
  }

  private start(): Generator<Write> {
    const plan = this.plans[this.started++ % this.plans.length] as ApplicationPlan;
    const old = this.revisions.get(plan) ?? { revision: 1, application: new Application(plan) };
    const revision = old.revision + 1;
    const application = new Application(plan, revision, apiTime(Date.now()));
    this.revisions.set(plan, { revision, application });
    return rollout(old.application, application);
  }
}
