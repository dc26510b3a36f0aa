import type { Field } from '@/lib/k8s/field';
import { POD } from '@/lib/k8s/kind-keys';
import { conditionHealth, conditionIs, pendingHealth } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { localName } from '@/lib/kinds/targets';

function healthOfRequest(object: Field, certificate: Field, waitingFor: string): Health {
  const failed = conditionIs(object, 'Failed', 'True');
  if (failed) return conditionHealth('degraded', failed, 'False');
  // A denial is a decision, not a fault.
  const denied = conditionIs(object, 'Denied', 'True');
  if (denied) return { state: 'suspended', reason: 'Denied', detail: denied.message, since: denied.since };
  if (certificate.exists) return { state: 'converged' };
  const gap = { specField: 'spec.signerName', wanted: 'a certificate', statusField: certificate.path, observed: null };
  return pendingHealth(object, `Waiting for ${waitingFor}`, [gap]);
}

function signerOf(object: Field): string | undefined {
  return object.get('spec', 'signerName').string;
}

export const CERTIFICATE_KINDS: readonly KindDefinition[] = [
  {
    key: 'certificates.k8s.io/CertificateSigningRequest',
    category: 'security',
    namespaced: false,
    shortNames: ['csr'],
    health: (object) => {
      const waitingFor = conditionIs(object, 'Approved', 'True') ? 'its signer' : 'approval';
      return healthOfRequest(object, object.get('status', 'certificate'), waitingFor);
    },
    describe: signerOf,
  },
  {
    key: 'certificates.k8s.io/PodCertificateRequest',
    category: 'security',
    namespaced: true,
    role: 'bookkeeping',
    relationships: [localName('binds', POD, 'spec.podName', { optional: true })],
    health: (object) => healthOfRequest(object, object.get('status', 'certificateChain'), 'its signer'),
    describe: signerOf,
  },
  { key: 'certificates.k8s.io/ClusterTrustBundle', category: 'security', namespaced: false, describe: signerOf },
];
