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
  /** It comes from a rule in `driftmap.yaml`, which has the last word. */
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
  /** What is at fault, where that has a name but no id: an image, a webhook, a kind of probe. */
  culprit?: string;
};

/** A state that holds only from or until some time, in milliseconds. The object's own holds outside it. */
export type TimedHealth = { health: Health; from?: number; until?: number };
