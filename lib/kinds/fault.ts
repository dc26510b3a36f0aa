import type { ObjectId } from '@/lib/k8s/identity';
import type { RuleContext, Summary, Health } from './definition';

type FaultCode =
  | 'missing-config'
  | 'bad-image'
  | 'cannot-start'
  | 'crash-loop'
  | 'oom'
  | 'probe'
  | 'exited'
  | 'evicted'
  | 'unschedulable'
  | 'unbound-claim'
  | 'mount'
  | 'sandbox'
  | 'quota'
  | 'pod-security'
  | 'dead-webhook'
  | 'admission'
  | 'lost-node'
  | 'node-pressure'
  | 'no-metrics'
  | 'missing-class'
  | 'provisioning';

/** Why an object is degraded, for programs. The verdict's `reason` and `detail` say it for people. */
export type Fault = {
  code: FaultCode;
  container?: string;
  /** The next object on the way to the root cause: a workload's failing pod, a pod's claim or Node. */
  via?: ObjectId;
  /** What is at fault, where that has a name but no id: an image, a webhook, a kind of probe. */
  culprit?: string;
};

/** A verdict that holds only from or until some time, in milliseconds. The object's own holds outside it. */
export type TimedHealth = { verdict: Health; from?: number; until?: number };

export function timedVerdictOf({ facts: { timed } }: Summary, ctx: RuleContext): Health | undefined {
  if (timed === undefined) return undefined;
  const hasBegun = timed.from === undefined || ctx.reached(timed.from);
  return hasBegun && (timed.until === undefined || !ctx.reached(timed.until)) ? timed.verdict : undefined;
}
