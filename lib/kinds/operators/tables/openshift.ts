import { SECRET, SERVICE } from '@/lib/k8s/kind-keys';
import type { OperatorTable } from '@/lib/kinds/operators/table';

const BY_ROUTER = 'status.ingress[].conditions[]';

export const OPENSHIFT_ROUTES: OperatorTable = {
  groups: ['route.openshift.io'],
  category: 'networking',
  kinds: {
    Route: {
      about:
        "A Route has OpenShift's routers send the requests for a host name to Services. When two claim the same host and path, the older one wins.",
      role: 'route',
      card: ['spec.host', 'spec.tls.termination'],
      hosts: 'spec.host',
      references: [
        { path: 'spec.to', to: [SERVICE], type: 'routes' },
        { path: 'spec.alternateBackends[]', to: [SERVICE], type: 'routes' },
        { path: 'spec.tls.externalCertificate', to: [SECRET], note: 'TLS certificate' },
      ],
      states: [
        { condition: 'Admitted=False', at: BY_ROUTER, state: 'degraded' },
        { condition: 'Admitted=True', at: BY_ROUTER, state: 'converged' },
      ],
    },
  },
};
