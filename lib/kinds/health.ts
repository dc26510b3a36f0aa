import type { ObjectId } from '@/lib/k8s/identity';
import type { State } from '@/lib/k8s/vocabulary';
import type { StatusGap } from '@/lib/k8s/wire';

export type Health = {
  state: State;
  /** A few words that fit on a card: "ImagePullBackOff", "2 of 5 replicas are not ready". */
  reason?: string;
  /** The longer explanation, often the controller's own message. */
  detail?: string;
  gaps?: StatusGap[];
  /** When the state began, in milliseconds, where the object says. */
  since?: number;
  /** On a degraded object, where the cause is known. */
  fault?: Fault;
  /** Progress that may rightly take any time, as a Job's does, and so never counts as stalled. */
  openEnded?: true;
  /** The health comes from a rule in `driftmap.yaml`, which overrides the built-in rules. */
  configured?: true;
};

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

/** Why an object is degraded, for programs. The health's `reason` and `detail` say it for people. */
export type Fault = {
  code: FaultCode;
  container?: string;
  /** The next object on the way to the root cause: a workload's failing pod, a pod's claim or Node. */
  via?: ObjectId;
  /** The faulty thing, if it is not an object: an image, a webhook, a type of probe. */
  culprit?: string;
};

/** Health that applies only from or until a time, in milliseconds. At other times the object's own health applies. */
export type TimedHealth = { health: Health; from?: number; until?: number };
