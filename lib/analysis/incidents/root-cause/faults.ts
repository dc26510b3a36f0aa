import { NODE, SERVICE } from '@/lib/k8s/kind-keys';
import type { Fault } from '@/lib/kinds/health';
import { traceDeadWebhook, tracePodSecurity, traceQuota, traceRefusal } from './admission';
import { traceContainer } from './containers';
import { traceImage } from './images';
import { traceMissingConfig } from './lacks';
import { traceMetrics } from './metrics';
import { traceClaim, traceEviction, traceNode, traceSetUp, traceToClaim, traceToNode } from './nodes-and-volumes';
import { traceUnschedulable } from './scheduling';
import type { Subject, Trace } from './trace';

const TRACERS: Record<Fault['code'], (subject: Subject) => Trace | undefined> = {
  'missing-config': traceMissingConfig,
  'bad-image': traceImage,
  'cannot-start': traceContainer,
  'crash-loop': traceContainer,
  oom: traceContainer,
  probe: traceContainer,
  exited: traceContainer,
  evicted: traceEviction,
  unschedulable: traceUnschedulable,
  'unbound-claim': traceToClaim,
  mount: traceSetUp,
  sandbox: traceSetUp,
  quota: traceQuota,
  'pod-security': tracePodSecurity,
  'dead-webhook': traceDeadWebhook,
  admission: traceRefusal,
  'lost-node': (subject) => (subject.summary.kindKey === NODE ? traceNode(subject) : traceToNode(subject, 'lost-node')),
  'node-pressure': traceNode,
  'no-metrics': traceMetrics,
  'missing-class': traceClaim,
  provisioning: traceClaim,
};

/** Traces an object whose health names a fault of its own. A Service only repeats the fault of its pods. */
export function traceFault(subject: Subject): Trace | undefined {
  const { summary, health } = subject;
  return health.fault === undefined || summary.kindKey === SERVICE ? undefined : TRACERS[health.fault.code](subject);
}
