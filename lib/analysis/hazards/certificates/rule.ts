import { inEveryNamespace } from '@/lib/analysis/hazards/by-namespace';
import type { ClusterView, Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, type KindKey } from '@/lib/k8s/identity';
import { API_SERVICE, CRD, SECRET, WEBHOOK_CONFIGURATIONS } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { CERTIFICATE } from '@/lib/kinds/vendors/cert-manager';
import { query } from '@/lib/query/query';
import { expiringByStatus, expiringIn } from './expiry';
import { SERVERS, uncoveredHosts } from './hosts';

const CA_HOLDERS = [...WEBHOOK_CONFIGURATIONS, API_SERVICE, CRD];

export const badCertificatesIn = query((db: ClusterView, namespace: string): Observation[] => {
  const all = (kinds: Iterable<KindKey>): Summary[] => [...kinds].flatMap((kind) => db.topology.list(kind, namespace));
  const holders = all(namespace === CLUSTER_SCOPE ? CA_HOLDERS : [SECRET]).filter(({ facts }) => facts.certificates);
  return [
    ...holders.flatMap(({ id }) => expiringIn(db, id)),
    ...all([CERTIFICATE]).flatMap(({ id }) => expiringByStatus(db, id)),
    ...all(SERVERS.keys()).flatMap(({ id }) => uncoveredHosts(db, id)),
  ];
});

export const certificate: Rule = {
  id: 'certificate',
  severity: 'warning',
  level: 'object',
  title: 'Certificates that clients will refuse',
  summary:
    'A certificate in use has expired, expires within 14 days with no renewal under way, or does not cover its host.',
  help: 'Issue a new one that names every host. If cert-manager should have, look at the Certificate and its issuer.',
  find: inEveryNamespace(badCertificatesIn),
};
