// Objects that well-known annotations name. Whether a controller reads the annotation cannot be told, so all are inferred.
import { objectId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import {
  API_SERVICE,
  CONFIG_MAP,
  CRD,
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  SECRET,
  SERVICE,
  STATEFUL_SET,
  WEBHOOK_CONFIGURATIONS,
} from '@/lib/k8s/kind-keys';
import type { KindDefinition, NamedTarget, Relationship } from './definition';
import { GATEWAY, INGRESS } from './networking/keys';
import { traefikCandidates } from './operators/traefik-names';
import { qualifiedName } from './qualified-name';

/** The annotations that name one kind, each as `name`, `namespace/name`, or a list of those with commas. */
type Row = { on: readonly KindKey[]; to: KindKey; keys: readonly string[]; clusterScoped?: true };

const WORKLOADS = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, CRON_JOB, 'argoproj.io/Rollout'];
const CA_HOLDERS = [...WEBHOOK_CONFIGURATIONS, CRD, API_SERVICE];
const under = (prefix: string, names: string): string[] => names.split(' ').map((name) => prefix + name);
const nginx = (names: string): string[] => under('nginx.ingress.kubernetes.io/', names);
const traefik = (names: string): string[] => under('traefik.ingress.kubernetes.io/', names);

const ROWS: readonly Row[] = [
  {
    on: [INGRESS],
    to: SECRET,
    keys: [
      ...nginx('auth-secret auth-tls-secret proxy-ssl-secret'),
      ...under('haproxy.org/', 'auth-secret server-ca server-crt'),
      'nginx.org/basic-auth-secret',
      'nginx.com/jwt-key',
    ],
  },
  { on: [INGRESS], to: CONFIG_MAP, keys: nginx('custom-headers auth-proxy-set-headers fastcgi-params-configmap') },
  { on: [INGRESS], to: SERVICE, keys: nginx('default-backend') },
  { on: [INGRESS], to: 'traefik.io/Middleware', keys: traefik('router.middlewares') },
  { on: [INGRESS], to: 'traefik.io/TLSOption', keys: traefik('router.tls.options') },
  { on: [SERVICE], to: 'traefik.io/ServersTransport', keys: traefik('service.serverstransport') },
  { on: [INGRESS, SERVICE], to: 'configuration.konghq.com/KongPlugin', keys: ['konghq.com/plugins'] },
  { on: [INGRESS], to: 'networking.gke.io/ManagedCertificate', keys: ['networking.gke.io/managed-certificates'] },
  { on: [INGRESS, GATEWAY], to: 'cert-manager.io/Issuer', keys: ['cert-manager.io/issuer'] },
  {
    on: [INGRESS, GATEWAY],
    to: 'cert-manager.io/ClusterIssuer',
    keys: ['cert-manager.io/cluster-issuer'],
    clusterScoped: true,
  },
  { on: CA_HOLDERS, to: 'cert-manager.io/Certificate', keys: ['cert-manager.io/inject-ca-from'] },
  { on: CA_HOLDERS, to: SECRET, keys: ['cert-manager.io/inject-ca-from-secret'] },
  { on: WORKLOADS, to: SECRET, keys: ['secret.reloader.stakater.com/reload'] },
  { on: WORKLOADS, to: CONFIG_MAP, keys: ['configmap.reloader.stakater.com/reload'] },
  {
    on: [SECRET],
    to: SECRET,
    keys: ['reflector.v1.k8s.emberstack.com/reflects', 'replicator.v1.mittwald.de/replicate-from'],
  },
  {
    on: [CONFIG_MAP],
    to: CONFIG_MAP,
    keys: ['reflector.v1.k8s.emberstack.com/reflects', 'replicator.v1.mittwald.de/replicate-from'],
  },
];

function idsIn(text: string, { to, clusterScoped }: Row, home: string | null): ObjectId[] {
  if (to.startsWith('traefik.io/')) return traefikCandidates(text, to.slice('traefik.io/'.length));
  return clusterScoped ? [objectId(to, null, text)] : qualifiedName(text, to, home);
}

function relationshipOf(row: Row): Relationship {
  return {
    type: 'uses',
    to: [row.to],
    declaredBy: `the annotation ${row.keys.map((key) => `\`${key}\``).join(' or ')} (inferred)`,
    declared: (object, { namespace }) => {
      const annotations = object.get('metadata', 'annotations');
      return row.keys.flatMap((key) => {
        const field = annotations.get(key);
        return (field.string?.split(',') ?? [])
          .flatMap((text) => idsIn(text.trim(), row, namespace))
          .map((id): NamedTarget => ({ id, field: field.path, inferred: true, ifPresent: true }));
      });
    },
  };
}

export function withAnnotationReferences(definition: KindDefinition): KindDefinition {
  const added = ROWS.filter(({ on }) => on.includes(definition.key)).map(relationshipOf);
  return added.length === 0
    ? definition
    : { ...definition, relationships: [...(definition.relationships ?? []), ...added] };
}
