import {
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  JOB,
  POD,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  STATEFUL_SET,
} from '@/lib/k8s/kind-keys';
import type { RuleContext, SelectedTarget, Summary } from '@/lib/kinds/definition';

/** Kinds that can stay scaled to zero. Unless they are listed, a Service without pods is not provably broken. */
const SCALED_KINDS = [DEPLOYMENT, STATEFUL_SET];
const WORKLOAD_KINDS = [
  ...SCALED_KINDS,
  DAEMON_SET,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  CRON_JOB,
  JOB,
  'argoproj.io/Rollout',
  'apps.openshift.io/DeploymentConfig',
];

/** Controllers put these on pods, so no template has them. */
const CONTROLLER_LABELS =
  /^(statefulset\.kubernetes\.io\/|apps\.kubernetes\.io\/pod-index$|rollouts-pod-template-hash$)/;

/** An object is often applied a moment before what it needs, as a Service is before its workload. */
export const ARRIVAL_GRACE_MS = 10_000;

/** What stands behind a Service's selector. */
export type Backing =
  | { by: 'pods'; pods: Summary[] }
  /** No pod, but workloads that would make some. */
  | { by: 'workloads'; workloads: Summary[] }
  | { by: 'unseen' | 'too-new' | 'nothing' };

export function backingOf(service: Summary, target: SelectedTarget, ctx: RuleContext): Backing {
  const { namespace, createdAt } = service;
  const pods = ctx.targets(target).filter(({ facts }) => !facts.dormant);
  if (pods.length > 0) return { by: 'pods', pods };
  const workloads = workloadsMatching(target, ctx);
  if (workloads.length > 0) return { by: 'workloads', workloads };
  if (![POD, ...SCALED_KINDS].every((kind) => ctx.covers(kind, namespace))) return { by: 'unseen' };
  return { by: createdAt === undefined || ctx.reached(createdAt + ARRIVAL_GRACE_MS) ? 'nothing' : 'too-new' };
}

/** The Service's pods, or else the workloads that would create them. */
export function membersOf(backing: Backing): Summary[] {
  return backing.by === 'pods' ? backing.pods : backing.by === 'workloads' ? backing.workloads : [];
}

function workloadsMatching({ namespace, selector }: SelectedTarget, ctx: RuleContext): Summary[] {
  const ofTemplate = selector.filter(({ key }) => !CONTROLLER_LABELS.test(key));
  const kinds = ofTemplate.length > 0 ? WORKLOAD_KINDS : [STATEFUL_SET];
  // An old ReplicaSet keeps labels that its Deployment no longer gives.
  const isSuperseded = ({ facts, owners }: Summary): boolean =>
    facts.dormant === true && owners.some(({ kind }) => WORKLOAD_KINDS.includes(kind));
  return kinds.flatMap((kind) => ctx.listByTemplate(kind, namespace, ofTemplate)).filter((each) => !isSuperseded(each));
}
