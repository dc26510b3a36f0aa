import { DEPLOYMENT, SERVICE } from '@/lib/k8s/kind-keys';
import { READY_DECIDES, type OperatorTable, type ReferenceRow } from '@/lib/kinds/operators/table';

const TRAFFIC: ReferenceRow[] = [
  { path: 'spec.traffic[].revisionName', to: ['Revision'], type: 'routes', optional: true },
  { path: 'status.traffic[].revisionName', to: ['Revision'], type: 'routes', ifPresent: true },
];

const addressable = (path: string): ReferenceRow => ({ path, to: [SERVICE], otherKinds: 'required', type: 'routes' });

export const KNATIVE_SERVING: OperatorTable = {
  groups: ['serving.knative.dev'],
  category: 'workloads',
  kinds: {
    Service: {
      about:
        'A Knative Service runs a container behind a URL, and scales it with its requests, down to zero. Each change to its template makes a new Revision.',
      references: TRAFFIC,
      states: READY_DECIDES,
    },
    Configuration: {
      about:
        'A Configuration holds the template from which Knative makes Revisions. A Knative Service usually owns it.',
      states: READY_DECIDES,
    },
    Revision: {
      about:
        "A Revision is one fixed version of a Knative Service's code and settings. Without requests it has no pods, and is still ready.",
      series: 'serving.knative.dev/configuration',
      states: READY_DECIDES,
    },
    Route: {
      about: 'A Knative Route splits the requests to one URL among Revisions. A Knative Service usually owns it.',
      category: 'networking',
      card: ['status.url'],
      references: [...TRAFFIC, { path: 'spec.traffic[].configurationName', to: ['Configuration'], type: 'routes' }],
      states: READY_DECIDES,
    },
    DomainMapping: {
      about:
        "A DomainMapping serves a Knative Service under another host name. The object's own name is that host name.",
      category: 'networking',
      role: 'route',
      references: [addressable('spec.ref')],
      states: READY_DECIDES,
    },
  },
};

export const KNATIVE_AUTOSCALING: OperatorTable = {
  groups: ['autoscaling.internal.knative.dev'],
  category: 'workloads',
  kinds: {
    PodAutoscaler: {
      about:
        'A PodAutoscaler sets the replicas of one Knative Revision. It reports that it is not ready while the Revision is scaled to zero.',
      role: 'policy',
      references: [{ path: 'spec.scaleTargetRef', to: [DEPLOYMENT], otherKinds: 'allowed', type: 'scales' }],
      states: [{ condition: 'Active=False/NoTraffic', state: 'suspended', reason: 'Scaled to zero' }],
    },
  },
};

export const KNATIVE_NETWORKING: OperatorTable = {
  groups: ['networking.internal.knative.dev'],
  category: 'networking',
  kinds: {
    ServerlessService: {
      about:
        "A ServerlessService sends a Knative Revision's requests to its pods, or to the activator. The activator holds them while a pod starts.",
      card: ['spec.mode'],
      states: [
        { condition: 'Ready=True', state: 'converged' },
        // If there should be pods, the Revision reports the fault.
        { condition: 'Ready=Unknown/NoHealthyBackends', state: 'suspended', reason: 'No pods' },
      ],
    },
  },
};

export const KNATIVE_EVENTING: OperatorTable = {
  groups: ['eventing.knative.dev'],
  category: 'networking',
  kinds: {
    Broker: {
      about: 'A Broker takes in events for Knative Eventing. Triggers say which of them go where.',
      references: [addressable('spec.delivery.deadLetterSink.ref')],
      states: READY_DECIDES,
    },
    Trigger: {
      about:
        "A Trigger sends those of a Broker's events that match a filter to a subscriber. Without a filter it sends them all.",
      references: [{ path: 'spec.broker', to: ['Broker'] }, addressable('spec.subscriber.ref')],
      states: READY_DECIDES,
    },
  },
};
